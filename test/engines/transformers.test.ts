import { writeOnnxModel } from "./onnx-model.ts";
import { project } from "./project.ts";
import { CONTEXT, say, testRecipe } from "./recipe.ts";
import { engineIn, openTab } from "./tab.ts";

writeOnnxModel(`${project}/site/transformers/public/models/scripted`, say, CONTEXT);
const page = await openTab("site/transformers");
await page.evaluate(() => globalThis.load());

testRecipe(engineIn(page), { takesGrammar: false });
