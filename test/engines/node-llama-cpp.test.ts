import { getLlama } from "node-llama-cpp";
import { afterAll } from "vitest";
import { scriptedModel } from "../live/scripted-model.ts";
import { project } from "./project.ts";
import { CONTEXT, say, testRecipe } from "./recipe.ts";

const { llamaGateway } = await import(`${project}/examples/engines/node-llama-cpp.mjs`);

const llama = await getLlama({ gpu: false, build: "never", maxThreads: 1, logLevel: "error" });
afterAll(() => llama.dispose());
const model = await llama.loadModel({ modelPath: scriptedModel({ say, control: true }) });
const context = await model.createContext({ contextSize: CONTEXT });
const sequence = context.getSequence();
context.getSequence = () => sequence;

testRecipe({ fetch: llamaGateway(context).fetch, written: () => sequence.tokenMeter.usedOutputTokens });
