import { cpSync } from "node:fs";
import { scriptedModel } from "../live/scripted-model.ts";
import { project } from "./project.ts";
import { CONTEXT, say, testRecipe } from "./recipe.ts";
import { engineIn, openTab } from "./tab.ts";

cpSync(scriptedModel({ say, control: true }), `${project}/site/wllama/public/model.gguf`);
const page = await openTab("site/wllama");
await page.evaluate((context) => globalThis.load(context), CONTEXT);

testRecipe(engineIn(page));
