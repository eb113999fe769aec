import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { ChatOpenAI } from "@langchain/openai";
import { generateText, jsonSchema, stepCountIs } from "ai";
import { createAgent, tool } from "langchain";
import { getLlama } from "node-llama-cpp";
import { afterAll, expect, test } from "vitest";
import { clientOf, schema } from "../gateway/clients.ts";
import { project } from "./project.ts";
import { CONTEXT, say, testRecipe, writeGguf } from "./recipe.ts";

const { llamaGateway } = await import(`${project}/examples/engines/node-llama-cpp.mjs`);

const llama = await getLlama({ gpu: false, build: "never", maxThreads: 1, logLevel: "error" });
afterAll(() => llama.dispose());
const model = await llama.loadModel({ modelPath: writeGguf(`${project}/node-llama-cpp`) });
const context = await model.createContext({ contextSize: CONTEXT });
const sequence = context.getSequence();
context.getSequence = () => sequence;

const { fetch } = llamaGateway(context);

testRecipe({ fetch, written: () => sequence.tokenMeter.usedOutputTokens });

test("the model sees one BOS token", async () => {
  await clientOf("chat", { fetch })();
  expect([model.tokens.shouldPrependBosToken, sequence.contextTokens.lastIndexOf(model.tokens.bos)]).toEqual([true, 0]);
});

const description = "The weather in a city.";
const [question, baseURL] = ["How is the weather?", "http://gateway/v1"];

test("the AI SDK runs a tool loop", async () => {
  const { text, steps } = await generateText({
    model: createOpenAICompatible({ name: "local", baseURL, fetch })("local"),
    prompt: question,
    tools: { weather: { description, inputSchema: jsonSchema(schema), execute: () => "@result@" } },
    stopWhen: stepCountIs(3),
  });
  expect([steps[0].toolCalls[0].input, text]).toEqual([{ city: "Lima" }, say["@result@"]]);
});

test("a LangChain agent runs a tool loop", async () => {
  const agent = createAgent({
    model: new ChatOpenAI({ model: "local", apiKey: "none", configuration: { baseURL, fetch } }),
    tools: [tool(() => "@result@", { name: "weather", description, schema })],
  });
  const { messages } = await agent.invoke({ messages: question });
  expect([messages[1].tool_calls[0].args, messages.at(-1).text]).toEqual([{ city: "Lima" }, say["@result@"]]);
});
