/**
 * Writes a turn in each format. The markup is spelled out here, and never read from the format definitions, so that a
 * mistake in a definition cannot cancel itself out.
 *
 * A writer's `values` names what its arguments can hold: see `turns.ts`.
 */

import { gemma, isObject, members, python, typeOf } from "./literals.js";

const json = JSON.stringify;
const between = (open, close) => (content) => open + content + close;
const element = (name, content) => `<${name}>${content}</${name}>`;
const think = between("<think>", "</think>");

const each =
  (write, separator = "") =>
  (calls) =>
    calls.map(write).join(separator);
const section = (open, write, separator, close) => (calls) => open + each(write, separator)(calls) + close;

/** Reasoning, text, calls and the end of the turn, in that order. */
function writer(values, calls, end, { reasoning = think, text = (content) => `${content}\n` } = {}) {
  return {
    values,
    reasons: reasoning !== null,
    write: (turn) =>
      (turn.reasoning ? reasoning(turn.reasoning) : "") +
      (turn.text ? text(turn.text) : "") +
      (turn.calls.length > 0 ? calls(turn.calls) : "") +
      end,
  };
}

/** A run of messages, whose first `start` is in the prompt. */
function messageWriter(values, { start, reasoning, text, call, end, lastEnd }) {
  const messages = (turn) => [
    ...(turn.reasoning ? [reasoning + turn.reasoning] : []),
    ...(turn.text ? [text + turn.text] : []),
    ...turn.calls.map(call),
  ];
  return { values, reasons: true, write: (turn) => messages(turn).join(end + start) + lastEnd };
}

// JSON and Python arguments

const object = ({ name, args }) => json({ name, arguments: args });
const parametersObject = ({ name, args }) => json({ name, parameters: args });
const wrapped = (tag) => each((call) => element(tag, `\n${object(call)}\n`), "\n");
const objectList = (open, close = "") => section(`${open}[`, object, ", ", `]${close}`);
const pythonCall = ({ name, args }) => `${name}(${members(args, (key, value) => `${key}=${python(value)}`, ", ")})`;

const hermes = writer("json", wrapped("tool_call"), "<|im_end|>");

function deepseek(body) {
  const call = (details) => `<｜tool▁call▁begin｜>${body(details)}<｜tool▁call▁end｜>`;
  return writer("json", section("<｜tool▁calls▁begin｜>", call, "\n", "<｜tool▁calls▁end｜>"), "<｜end▁of▁sentence｜>");
}

function cohere(wrapper) {
  const call = ({ name, args }, index) => json({ tool_call_id: `${index}`, tool_name: name, parameters: args });
  return writer(
    "json",
    section("<|START_ACTION|>[\n    ", call, ",\n    ", "\n]<|END_ACTION|>"),
    "<|END_OF_TURN_TOKEN|>",
    {
      reasoning: between("<|START_THINKING|>", "<|END_THINKING|>"),
      text: between(`<|START_${wrapper}|>`, `<|END_${wrapper}|>`),
    },
  );
}

const kimiK2Call = ({ name, args }, index) =>
  `<|tool_call_begin|>functions.${name}:${index}<|tool_call_argument_begin|>${json(args)}<|tool_call_end|>`;

const plamo = (name, content) => `<|plamo:begin_${name}:plamo|>${content}<|plamo:end_${name}:plamo|>`;
const plamoCall = ({ name, args }) =>
  plamo(
    "tool_request",
    plamo("tool_name", name) + plamo("tool_arguments", `<|plamo:constrain|>json<|plamo:msg|>${json(args)}`),
  );

const harmony = (values, call) =>
  messageWriter(values, {
    start: "<|start|>assistant",
    reasoning: "<|channel|>analysis<|message|>",
    text: "<|channel|>final<|message|>",
    call,
    end: "<|end|>",
    lastEnd: "<|call|>",
  });

// Tagged arguments

const bare = (value, spell = json) => (typeof value === "string" ? value : spell(value));
const padded = (value) => `\n${bare(value)}\n`;
const pythonBare = (value) => bare(value, python);

const functions = (tag, spell) =>
  each(({ name, args }) => {
    const parameters = members(args, (key, value) => `<parameter=${key}>${spell(value)}</parameter>\n`);
    return element(tag, `\n<function=${name}>\n${parameters}</function>\n`);
  }, "\n");
const qwenCoder = writer("tagged", functions("tool_call", padded), "<|im_end|>");

const pairs =
  ({ call = "tool_call", key = "arg_key", value = "arg_value", gap = "", afterName = gap } = {}) =>
  ({ name, args }) =>
    element(call, name + afterName + members(args, (k, v) => element(key, k) + gap + element(value, bare(v)) + gap));

function hy(end, afterName) {
  const [call, key, value] = ["tool_call", "arg_key", "arg_value"].map((tag) => `${tag}:opensource`);
  const calls = section(
    "<tool_calls:opensource>",
    pairs({ call, key, value, afterName }),
    "",
    "</tool_calls:opensource>",
  );
  return writer("tagged", calls, end, { reasoning: between("<think:opensource>", "</think:opensource>") });
}

const invoke =
  (prefix, spell, attributes = (_value) => "") =>
  ({ name, args }) => {
    const parameter = (key, value) =>
      `<${prefix}parameter name="${key}"${attributes(value)}>${spell(value)}</${prefix}parameter>\n`;
    return `<${prefix}invoke name="${name}">\n${members(args, parameter)}</${prefix}invoke>`;
  };
const invokes = (tag, call) => section(`<${tag}>\n`, call, "\n", `\n</${tag}>`);

function dsml(prefix, name, end = "<｜end▁of▁sentence｜>") {
  const call = invoke(prefix, bare, (value) => ` string="${typeof value === "string"}"`);
  return writer("tagged", (calls) => `\n\n${invokes(prefix + name, call)(calls)}`, end);
}

const step3Call = (call) =>
  `<｜tool_call_begin｜>\nfunction<｜tool_sep｜>${invoke("steptml:", pythonBare)(call)}<｜tool_call_end｜>`;

function minicpmCall({ name, args }) {
  const spell = (value) =>
    typeof value === "string" && /[<&\n]/.test(value) ? `<![CDATA[${value}]]>` : pythonBare(value);
  return `<function name="${name}">${members(args, (key, value) => `<param name="${key}">${spell(value)}</param>`)}</function>`;
}

const k3 = (name, attributes, content) => `<|open|>${name}${attributes}<|sep|>${content}<|close|>${name}<|sep|>`;
const k3Call = ({ name, args }, index) =>
  k3(
    "call",
    ` tool="${name}" index="${index + 1}"`,
    members(args, (key, value) => k3("argument", ` key="${key}" type="${typeOf(value)}"`, bare(value))),
  );

const muse = (recipientOfText) =>
  messageWriter("tagged", {
    start: "<|start|>assistant",
    reasoning: " to=self<|message|>",
    text: ` to=${recipientOfText}<|message|>`,
    call: (call) => ` to=${call.name}<|message|>${invokes("atem:function_calls", invoke("atem:", bare))([call])}`,
    end: "<|eom|>",
    lastEnd: "<|eot|>",
  });

const solarCall = ({ name, args }) =>
  `<|tool_call:start|>${name}\n${members(args, (key, value) => `<|tool_arg:start|>${key}<|tool_arg:value|>${bare(value)}<|tool_arg:end|>\n`)}<|tool_call:end|>`;

const m3 = "]<]minimax[>[";
const m3Element = (key, value) => `${m3}<${key}>${m3Content(value)}${m3}</${key}>`;
function m3Content(value) {
  if (Array.isArray(value)) return value.map((item) => m3Element("item", item)).join("");
  return isObject(value) ? members(value, m3Element) : bare(value);
}
const m3Call = ({ name, args }) => `${m3}<invoke name="${name}">${m3Content(args)}${m3}</invoke>\n`;

export const writers = {
  hermes,
  qwen3_json: hermes,
  granite4: writer("json", wrapped("tool_call"), "<|end_of_text|>"),
  ernie45: writer("json", wrapped("tool_call"), "\n<|im_end|>", { text: between("<response>\n", "\n</response>\n") }),
  longcat: writer("json", wrapped("longcat_tool_call"), "</longcat_s>", {
    reasoning: between("<longcat_think>", "</longcat_think>"),
  }),
  internlm: writer(
    "json",
    each((call) => `<|action_start|><|plugin|>\n${parametersObject(call)}<|action_end|>`),
    "<|im_end|>",
  ),
  "granite-20b-fc": writer(
    "json",
    each((call) => `<function_call> ${object(call)}`, "\n"),
    "<|endoftext|>",
  ),
  gigachat3: writer(
    "json",
    each((call) => `function call<|role_sep|>\n${object(call)}`, "<|message_sep|>\n\n"),
    "<|message_sep|>\n\n",
    {
      text: between("", "<|message_sep|>\n\n"),
    },
  ),
  deepseek_v3: deepseek(
    ({ name, args }) => `function<｜tool▁sep｜>${name}\n\`\`\`json\n${json(args, null, 2)}\n\`\`\``,
  ),
  deepseek_v31: deepseek(({ name, args }) => `${name}<｜tool▁sep｜>${json(args)}`),
  kimi_k2: writer(
    "json",
    section("<|tool_calls_section_begin|>", kimiK2Call, "", "<|tool_calls_section_end|>"),
    "<|im_end|>",
  ),
  mistral: writer(
    "json",
    each(({ name, args }) => `[TOOL_CALLS]${name}[ARGS]${json(args)}`),
    "</s>",
    {
      reasoning: between("[THINK]", "[/THINK]"),
    },
  ),
  llama3_json: writer("json", each(parametersObject, "; "), "<|eot_id|>"),
  functionary_v31: writer(
    "json",
    each(({ name, args }) => `<function=${name}>${json(args)}</function>`),
    "<|eom_id|>",
  ),
  functionary_v32: {
    ...messageWriter("json", {
      start: ">>>",
      text: "all\n",
      call: ({ name, args }) => `${name}\n${json(args)}`,
      end: "",
      lastEnd: "<|eot_id|>",
    }),
    reasons: false,
  },
  openai: harmony(
    "json",
    ({ name, args }) => `<|channel|>commentary to=functions.${name} <|constrain|>json<|message|>${json(args)}`,
  ),
  functionary_v2: {
    ...messageWriter("json", {
      start: "\n<|from|>assistant\n<|recipient|>",
      text: "all\n<|content|>",
      call: ({ name, args }) => `${name}\n<|content|>${json(args)}`,
      end: "",
      lastEnd: "<|stop|>",
    }),
    reasons: false,
  },
  firefunction_v2: writer("json", objectList(" functools"), "<|eot_id|>"),
  reka: writer("json", wrapped("tool_call"), "\n\n<sep>"),
  apriel: writer("json", objectList("\n<tool_calls>", "</tool_calls>"), "\n[END FINAL RESPONSE]\n<|end|>", {
    reasoning: between("Here are my reasoning steps:\n", "\n[BEGIN FINAL RESPONSE]\n"),
  }),
  solar_open: messageWriter("json", {
    start: "<|begin|>assistant",
    reasoning: "<|think|>",
    text: "<|content|>",
    call: ({ name, args }, index) =>
      `<|tool_calls|><|tool_call:begin|>id${index}<|tool_call:name|>${name}<|tool_call:args|>${json(args)}<|tool_call:end|>`,
    end: "<|end|>",
    lastEnd: "<|calls|>",
  }),
  granite: writer("json", objectList("<|tool_call|>"), "<|end_of_text|>", {
    text: between("<response>", "</response>"),
  }),
  phi4_mini_json: writer("json", objectList("functools"), "<|end|>"),
  jamba: writer("json", objectList("<tool_calls>", "</tool_calls>"), "<|eom|>"),
  hunyuan_a13b: writer("json", objectList("<tool_calls>", "</tool_calls>"), "<|eos|>", {
    text: between("<answer>\n助手：", "\n</answer>"),
  }),
  minimax: writer("json", section("<tool_calls>\n", object, "\n", "\n</tool_calls>"), "<end_of_sentence>"),
  nemotron_json: writer("json", objectList("<TOOLCALL>", "</TOOLCALL>"), "\n<SPECIAL_12>"),
  cohere_command3: cohere("RESPONSE"),
  cohere_command4: cohere("TEXT"),
  apertus: writer(
    "json",
    section("<|tools_prefix|>[", ({ name, args }) => json({ [name]: args }), ", ", "]<|tools_suffix|>"),
    "<|assistant_end|>",
    {
      reasoning: between("<|inner_prefix|>", "<|inner_suffix|>"),
    },
  ),
  xlam: writer("json", objectList(""), "<|im_end|>"),
  plamo3: writer("json", (calls) => plamo("tool_requests", each(plamoCall)(calls)), "<|plamo:tag|>", {
    reasoning: (content) => plamo("think", content),
  }),
  inkling: messageWriter("json", {
    start: "<|message_model|>",
    reasoning: "<|content_thinking|>",
    text: "<|content_text|>",
    call: ({ name, args }) => `${name}<|content_invoke_tool_json|>${json({ name, args })}`,
    end: "<|end_message|>",
    lastEnd: "<|end_message|><|content_model_end_sampling|>",
  }),

  pythonic: writer("python", section("[", pythonCall, ", ", "]"), "<|eot_id|>"),
  llama4_pythonic: writer("python", section("<|python_start|>[", pythonCall, ", ", "]<|python_end|>"), "<|eot|>"),
  olmo3: writer("python", section("<function_calls>", pythonCall, "\n", "</function_calls>"), "<|im_end|>"),
  minicpm3: writer(
    "python",
    section("<|tool_call_start|>\n```python\n", pythonCall, "\n", "\n```\n<|tool_call_end|>\n"),
    "<|im_end|>",
    { reasoning: between("<|thought_start|>\n", "\n<|thought_end|>\n") },
  ),
  lfm2: writer("python", section("<|tool_call_start|>[", pythonCall, ", ", "]<|tool_call_end|>"), "<|im_end|>"),

  qwen3_coder: qwenCoder,
  step3p5: qwenCoder,
  nanbeige: qwenCoder,
  granite_toolcall_parser: qwenCoder,
  zaya: writer("tagged", functions("zyphra_tool_call", padded), "<|im_end|>"),
  mimo: writer("tagged", functions("tool_call", bare), "<|im_end|>"),
  seed_oss: writer("tagged", functions("seed:tool_call", pythonBare), "<seed:eos>", {
    reasoning: between("<seed:think>", "</seed:think>"),
  }),

  glm45: writer("tagged", each(pairs({ gap: "\n" }), "\n"), "<|observation|>"),
  glm47: writer("tagged", each(pairs()), "<|observation|>"),
  flint: writer("tagged", each(pairs()), "<|end_of_text|>"),
  spark25: writer("tagged", each(pairs()), "<｜end▁of▁sentence｜>"),
  poolside_v1: writer("tagged", each(pairs()), "</assistant>"),
  ling3: writer("tagged", each(pairs({ gap: "\n" }), "\n"), "<|role_end|>"),
  iquest_q1: writer("tagged", each(pairs({ call: "iquest_tool_call" })), "<|iquest_end|>"),
  xing4_0: writer("tagged", each(pairs({ key: "param_key", value: "param_value" })), "<_end>"),
  k2_horizon: writer(
    "tagged",
    invokes("ifm|tool_calls", pairs({ call: "ifm|tool_call", key: "ifm|arg_key", value: "ifm|arg_value", gap: "\n" })),
    "<|ifm|im_end|>",
    { reasoning: between("<ifm|think_fast>\n", "</ifm|think_fast>") },
  ),
  hy_v3: hy("<｜hy_eos:opensource｜>", "<tool_sep:opensource>\n"),
  hy_v4: hy("<｜hy_end:opensource｜>", ""),
  solar_open2: writer("tagged", each(solarCall, "\n"), "<|im:end|>", {
    reasoning: between("<|think:start|>", "<|think:end|>"),
  }),

  deepseek_v32: dsml("｜DSML｜", "function_calls"),
  deepseek_v4: dsml("｜DSML｜", "tool_calls"),
  deepseek_v41: dsml("｜DSML｜ ", "calls"),
  gigachat4: dsml("｜GCML｜", "tool_calls", "<|message_sep|>\n\n"),
  minimax_m2: writer("tagged", invokes("minimax:tool_call", invoke("", bare)), "[e~["),
  ernie55: writer("tagged", invokes("ernie:tool_call", invoke("", bare)), "<|ernie:im_end|>", {
    reasoning: between("<ernie:think>", "</ernie:think>"),
  }),
  dots: writer(
    "tagged",
    each((call) => invokes("dots_function_call", invoke("", padded))([call]), "\n"),
    "<|endofassistant|>",
  ),
  step3: writer("tagged", section("<｜tool_calls_begin｜>\n", step3Call, "\n", "\n<｜tool_calls_end｜>"), "\n<|EOT|>"),
  minicpm5: writer("tagged", each(minicpmCall, "\n"), "<|im_end|>"),
  kimi_k3: writer("tagged", (calls) => k3("tools", "", each(k3Call)(calls)), "<|close|>message<|sep|><|end_of_msg|>", {
    reasoning: (content) => k3("think", "", content),
    text: (content) => k3("response", "", content),
  }),
  muse_glimmer: muse("user"),
  musespark: muse("commentary"),
  beam: harmony("tagged", ({ name, args }) => {
    const parameter = (key, value) => `<rfl:parameter name="${key}">${padded(value)}</rfl:parameter>`;
    return ` to=${name}<|channel|>analysis <|constrain|>xml<|message|>${members(args, parameter, "\n")}`;
  }),

  minimax_m3: {
    ...writer("elements", section(`${m3}<tool_call>\n`, m3Call, "", `${m3}</tool_call>`), "[e~[", {
      reasoning: between("<mm:think>", "</mm:think>"),
    }),
    reserved: m3,
  },

  gemma4: {
    ...writer(
      "delimited",
      each(({ name, args }) => `<|tool_call>call:${name}${gemma(args, '<|"|>', "null")}<tool_call|>`),
      "<|tool_response>",
      {
        reasoning: between("<|channel>thought\n", "\n<channel|>"),
      },
    ),
    reserved: '<|"|>',
  },
  functiongemma: {
    ...writer(
      "delimited",
      each(
        ({ name, args }) => `<start_function_call>call:${name}${gemma(args, "<escape>", "None")}<end_function_call>`,
      ),
      "<start_function_response>",
      { reasoning: null },
    ),
    reserved: "<escape>",
  },
};
