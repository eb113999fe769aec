/** Finds a format from a model's name. */

/**
 * Each format's families, as they start a normalised name; the first that fits wins. A family that stands later in a
 * name (`Dolphin3.0-Llama3.1`) is only the base of a fine-tune, and says nothing about its markup.
 */
const families: Readonly<Record<string, RegExp>> = {
  qwen3_coder:
    /^(qwen3-coder|qwen3\.[5-9]|nemotron3(\.5)?|ornith1(\.\d)?|intern-s2|trinity-large-thinking|minicpm-v4\.6)-/,
  // `qwen3-0_6b` and `qwen3-1-7b` are sizes of Qwen3, though they read as versions.
  hermes:
    /^(qwen(2\.5|3|3\.[01](?=-\db))|qwq\w*|(deep)?hermes(2-pro|3|4(\.\d)?)|trinity-(mini|nano)|smollm3|mellum2|mimo-vl\w*|bielik[\d.]+b-v3\.0)-/,
  xlam: /^(llama-)?xlam\d/,
  pythonic: /^(toolace[-\d]|watt-tool)/,
  llama3_json: /^llama(-v)?3\.[1-3]-(\d|vision|instruct|latest|$)/,
  llama4_pythonic: /^llama4-/,
  mistral:
    /^(magistral|mistral|mixtral|ministral|devstral|pixtral)(\d|-(small|medium|large|nemo|instruct|latest|\d|$))/,
  openai: /^gpt-oss[-\d]/,
  deepseek_v3: /^deepseek-(v3|r1)-/,
  deepseek_v31: /^deepseek-v3\.(1|2-exp)-/,
  deepseek_v32: /^deepseek-v3\.2-/,
  deepseek_v4: /^deepseek-v4-/,
  deepseek_v41: /^deepseek-v4\.1-/,
  kimi_k2: /^kimi-k2[-.]/,
  kimi_k3: /^kimi-k3-/,
  glm45: /^glm4\.[56]v?-/,
  glm47: /^glm(4\.7|5(\.\d)?)-/,
  gemma4: /^(gemma4-|diffusiongemma)/,
  functiongemma: /^functiongemma/,
  minimax: /^minimax-m1-/,
  minimax_m2: /^minimax-m2[-.]/,
  minimax_m3: /^minimax-m3-/,
  granite: /^granite3(\.[0-3])?-/,
  granite4: /^granite4(\.[01])?-/,
  granite_toolcall_parser: /^granite4\.2-/,
  "granite-20b-fc": /^granite20b-functioncalling/,
  nemotron_json: /^(nemotron-nano\d+b-v2|llama3\.3-nemotron-super-49b-v1[-.]5)-/,
  phi4_mini_json: /^phi4-mini(?!-reasoning|-flash)/,
  firefunction_v2: /^(llama3-)?firefunction-v2-/,
  functionary_v2: /^functionary-\w+-v2\.[24]-/,
  functionary_v31: /^functionary-\w+-v3\.1-/,
  functionary_v32: /^functionary-\w+-v3\.2-/,
  cohere_command4: /^(command-a-plus|north-mini-code)/,
  cohere_command3: /^command-(r7b|a[-\d])/,
  step3: /^step3-(?!vl)/,
  step3p5: /^step(3\.[57]|5)-/,
  hunyuan_a13b: /^hunyuan-a13b/,
  hy_v3: /^hy3-/,
  hy_v4: /^hy4-/,
  ernie45: /^ernie4\.5-.*thinking/,
  ernie55: /^ernie5\.5-/,
  gigachat3: /^gigachat3(\.1)?-/,
  gigachat4: /^gigachat(3\.5|4)-/,
  internlm: /^(internlm2(\.5)?|intern-s1)-/,
  longcat: /^longcat-flash-(chat|thinking)-/,
  jamba: /^jamba(1\.[5-7]|-mini|-large)/,
  apertus: /^apertus[-\d]/,
  olmo3: /^olmo3(\.1)?-/,
  lfm2: /^lfm2(\.5)?-/,
  mimo: /^mimo-v2[-.]/,
  seed_oss: /^seed-oss/,
  poolside_v1: /^laguna-/,
  ling3: /^ling3(\.0)?-/,
  k2_horizon: /^k2-horizon/,
  dots: /^dots3-/,
  minicpm3: /^minicpm3-/,
  minicpm5: /^minicpm5-/,
  muse_glimmer: /^muse-glimmer/,
  musespark: /^muse-spark/,
  inkling: /^inkling-/,
  zaya: /^zaya1-/,
  plamo3: /^plamo3-/,
  nanbeige: /^nanbeige4\.2-/,
  iquest_q1: /^iquest-q1-/,
  xing4_0: /^xing4\.0-/,
  apriel: /^apriel1\.[56]-/,
  reka: /^reka-edge/,
  solar_open2: /^solar-open2-/,
};

/** Members of those families that do not chat, and the first Mistral models, which are older than its calls. */
const withoutCalls =
  /embed|rerank|(?<!safe)guard|-(base|tts|asr|ocr|moderation)-|^(mistral-?7b.*v0\.[12]-|mistral-?7b-(?!instruct|v0|q\d|$)|mixtral-?8x7b)/;

/** What stands before a family's name: its maker, as in `openai.gpt-oss`, or a word of the maker's own API. */
const prefixes =
  /^((meta|nvidia|ai21|c4ai|zai|openai|moonshot(ai)?|google|open|us|eu)-)+|^(qwen|deepseek|mistral|minimax)-(?=\4|m[ai]\w+ral)/;

/** Parts of a path that name no model, so that the folder above them does. */
const unnamed = /^(models?|weights|ggml-model|consolidated|i?q\d|b?fp?\d|gguf|onnx|latest|main)([-_.]|$)/;

/** No file system allows a longer name. The bound keeps the cost of the patterns constant. */
const longestName = 255;

/** `Meta-Llama-3_1-8B.Q4.gguf` becomes `llama3.1-8b-q4-gguf-`: every part ends in a hyphen, and versions look alike. */
function normalise(name: string): string {
  return `${name}-`
    .replace(/[^a-z\d.]+|\.(?!\d)/g, "-")
    .replace(prefixes, "")
    .replace(/^deepseek-chat-/, "deepseek-")
    .replace(/(\d)[-p](\d)(?=-)/, "$1.$2")
    .replace(/^([a-z-]*[a-z])-(?=\d)/, "$1");
}

export function formatOfModel(model: string): string | undefined {
  const parts = model
    .trim()
    .toLowerCase()
    .split(/[\\/]|--/)
    .filter(Boolean);
  // The hub's cache keeps a model in `models--org--name/snapshots/<revision>`.
  const path = parts.includes("snapshots") ? parts.slice(0, parts.indexOf("snapshots")) : parts;
  const name = path.findLast((part) => !unnamed.test(part))?.slice(0, longestName) ?? "";
  // Quantised copies are often named `org_name`.
  for (const candidate of [name, name.slice(name.indexOf("_") + 1)].map(normalise)) {
    if (withoutCalls.test(candidate)) return undefined;
    const format = Object.keys(families).find((key) => families[key]?.test(candidate));
    if (format) return format;
  }
  return undefined;
}
