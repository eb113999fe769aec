import { cpSync } from "node:fs";
import { project } from "./project.ts";
import { CONTEXT, gguf, testRecipe } from "./recipe.ts";
import { engineIn, openTab } from "./tab.ts";

cpSync(gguf(), `${project}/site/wllama/public/model.gguf`);
const page = await openTab("site/wllama");
await page.evaluate((context) => globalThis.load(context), CONTEXT);

testRecipe(engineIn(page));
