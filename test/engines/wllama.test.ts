import { project } from "./project.ts";
import { CONTEXT, testRecipe, writeGguf } from "./recipe.ts";
import { engineIn, openTab } from "./tab.ts";

writeGguf(`${project}/site/wllama/public`);
const page = await openTab("site/wllama");
await page.evaluate((context) => globalThis.load(context), CONTEXT);

testRecipe(engineIn(page));
