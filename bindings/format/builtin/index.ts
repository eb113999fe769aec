/** Every built-in format, and nothing else: the build and the registry read these exports as the list. */

export { apriel } from "./apriel.js";
export { beam } from "./beam.js";
export { deepseekV3, deepseekV31 } from "./deepseek.js";
export {
  ernie55,
  flint,
  gigachat4,
  graniteToolcallParser,
  iquestQ1,
  nanbeige,
  qwen3Json,
  spark25,
  xing40,
  zaya,
} from "./derived.js";
export { deepseekV4, deepseekV32, deepseekV41 } from "./dsml.js";
export { firefunctionV2, functionaryV2 } from "./early-tunes.js";
export { functiongemma, gemma4 } from "./gemma.js";
export { gigachat3 } from "./gigachat.js";
export { glm45, glm47, hyV3, hyV4, k2Horizon, ling3, poolsideV1 } from "./glm.js";
export { granite, granite20bFc } from "./granite.js";
export { openai } from "./harmony.js";
export { ernie45, granite4, hermes, internlm, longcat } from "./hermes.js";
export { inkling } from "./inkling.js";
export { dots, minicpm5, minimaxM2, minimaxM3, step3 } from "./invoke.js";
export {
  apertus,
  cohereCommand3,
  cohereCommand4,
  hunyuanA13b,
  jamba,
  minimax,
  nemotronJson,
  phi4MiniJson,
  xlam,
} from "./json-lists.js";
export { kimiK2, kimiK3 } from "./kimi.js";
export { functionaryV31, functionaryV32, llama3Json } from "./llama.js";
export { minicpm3 } from "./minicpm3.js";
export { mistral } from "./mistral.js";
export { museGlimmer } from "./muse.js";
export { musespark } from "./muse-spark.js";
export { plamo3 } from "./plamo.js";
export { lfm2, llama4Pythonic, olmo3, pythonic } from "./pythonic.js";
export { mimo, qwen3Coder, seedOss, step3p5 } from "./qwen-coder.js";
export { reka } from "./reka.js";
export { solarOpen2 } from "./solar.js";
export { solarOpen } from "./solar-open.js";
