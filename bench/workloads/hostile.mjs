// Outputs made to find quadratic work: a head, one part repeated to any size, and a tail.

/** `status` is that of every call in the output, which has none if it is absent. */
const shape = (name, head, part, tail = "", status = undefined) => ({ name, head, part, tail, status });

const JSON_CALL = '<tool_call>{"name": "write_file", "arguments": {"content": ';
const TAGGED_CALL = "<tool_call>\n<function=write_file>\n<parameter=content>\n";
const TAGGED_NUMBER = "<tool_call>\n<function=get_weather>\n<parameter=days>\n";
const TAGGED_END = "\n</parameter>\n</function>\n</tool_call>";
const HARMONY_CALL = "<|channel|>commentary to=functions.write_file<|message|>";
const DEEPSEEK_CALL = "<｜tool▁call▁begin｜>get_weather<｜tool▁sep｜>{}<｜tool▁call▁end｜>";

export const HOSTILE_SHAPES = {
  hermes: [
    shape("half markers", "", "<tool_cal"),
    shape("openers", "", "<tool_call>"),
    shape("calls with no name", "", '<tool_call>{"a": "'),
    shape("half closers in reasoning", "<think>", "</thin"),
    shape("false closers", `${JSON_CALL}"`, "</tool_call>", '"}}</tool_call>', "complete"),
    shape("whitespace", "", " \n", "x"),
    shape("whitespace after an opener", "<tool_call>", " \n", "x"),
    shape("whitespace in arguments", JSON_CALL, " \n", "1}}</tool_call>", "complete"),
    shape("digits", JSON_CALL, "1234", "}}</tool_call>", "complete"),
    shape("brackets", JSON_CALL, "[", "", "malformed"),
    shape("escapes", `${JSON_CALL}"`, "\\ud83d\\\\", '"}}</tool_call>', "complete"),
    shape(
      "arguments first",
      '<tool_call>{"arguments": {',
      '"a": [1], ',
      '"b": 2}, "name": "write_file"}</tool_call>',
      "complete",
    ),
    shape(
      "members before the name",
      "<tool_call>{",
      '"a": [1], ',
      '"name": "write_file", "arguments": {}}</tool_call>',
      "complete",
    ),
    shape("members after the arguments", `${JSON_CALL}""}`, ', "content": "a"', "}</tool_call>", "malformed"),
    shape("keys in a string", `${JSON_CALL}"`, ", a: ", '"}}</tool_call>', "complete"),
    shape("closing brackets in a string", `${JSON_CALL}"`, "}} ", 'x"}}</tool_call>', "complete"),
    shape("stray closers", `${JSON_CALL}1}}`, "</a>", "</tool_call>", "complete"),
    shape("text after a call in reasoning", `<think>${JSON_CALL}1}}</tool_call>`, "</thin ", "</think>"),
    shape("many drafts", "<think>", `${JSON_CALL}1}}</tool_call> or `, "</think>"),
    shape("many thoughts with a draft", "", `<think>${JSON_CALL}1}}</tool_call> no</think>`),
    shape("quoted drafts", `<think>${JSON_CALL}1}}</tool_call>`, ` \`${JSON_CALL}1}}</tool_call>\``, "</think>"),
    shape("many quotations", "So:\n```\n", `${JSON_CALL}1}}</tool_call> or `),
    shape("many examples", "", 'So:\n{"name": "write_file", "arguments": {}}', "."),
    shape("a fenced answer of many calls", "```\n", `${JSON_CALL}1}}</tool_call>`, "\n```", "complete"),
    shape("bare objects", "", '{"name": \n'),
    shape("many calls", "", `${JSON_CALL}1}}</tool_call>`, "", "complete"),
  ],
  qwen3_coder: [
    shape("openers", "", "<tool_call>\n<function="),
    shape("false closers", TAGGED_CALL, "</parameter>\nx", TAGGED_END, "complete"),
    shape("false call closers", TAGGED_CALL, "</function>\n</tool_call>x", TAGGED_END, "complete"),
    shape("false parameters", TAGGED_CALL, "\n<parameter=other>", TAGGED_END, "complete"),
    shape("whitespace after a closer", `${TAGGED_CALL}x</parameter>`, " \n", `x${TAGGED_END}`, "complete"),
    shape("digits", TAGGED_NUMBER, "1234", `x${TAGGED_END}`, "complete"),
    shape("brackets", "<tool_call>\n<function=other>\n<parameter=list>\n[", "[1],", `x${TAGGED_END}`, "complete"),
    shape("many parameters", TAGGED_CALL, "x\n</parameter>\n<parameter=path>\nx", TAGGED_END, "malformed"),
    shape("unpaired openers", "", `${TAGGED_CALL}<parameter=a>${TAGGED_END}`, "", "complete"),
    shape("calls in a value", TAGGED_CALL, `${TAGGED_CALL}x${TAGGED_END}`, TAGGED_END, "complete"),
    shape("deeply nested calls", "", TAGGED_CALL, TAGGED_END, "complete"),
    shape("closers named for the key", TAGGED_CALL, "</content>\n<conten", TAGGED_END, "complete"),
    shape("many calls", "", `${TAGGED_CALL}x${TAGGED_END}`, "", "complete"),
  ],
  minimax_m2: [shape("a thought that the prompt opened", "", "So far. ", "</think>")],
  pythonic: [
    shape("brackets", "", "["),
    shape("openers", "", "[write_fil\n"),
    shape("false closers", '[write_file(content="""', '"")]', '""")]', "complete"),
    shape("keywords after the parenthesis", "[get_weather(days=1)", ", days=1)", "]", "complete"),
    shape("whitespace after a comma", "[get_weather(days=1),", " \n", "get_weather()]", "complete"),
    shape("a malformed call's brackets", "[get_weather(days=x", "[[}]", "", "malformed"),
    shape("quotes before whitespace", '[write_file(content="', `" ${" ".repeat(100)}x`, '")]', "malformed"),
    shape("digits", "[get_weather(days=", "1234", ")]", "complete"),
    shape("many calls", "[", "get_weather(days=1), ", "get_weather()]", "complete"),
  ],
  harmony: [
    shape("half headers", "", "<|start|>assistant<|channel|>commentary to="),
    shape("an endless header", "<|channel|>", "analysis "),
    shape("false closers", `${HARMONY_CALL}{"content": "`, "<|call|>", '"}<|call|>', "complete"),
    shape("many calls", "", `<|start|>assistant${HARMONY_CALL}{}<|call|>`, "", "complete"),
  ],
  llama3_json: [
    shape("an object with no name", "{", '"a": {"b": 1}, ', '"c": 2}'),
    shape("arguments first", '{"parameters": {"content": "', "text ", '"}, "name": "write_file"}', "complete"),
  ],
  deepseek_v31: [
    shape("half markers", "", "<｜tool▁calls▁begin｜><｜tool▁call▁"),
    shape("many calls", "<｜tool▁calls▁begin｜>", DEEPSEEK_CALL, "<｜tool▁calls▁end｜>", "complete"),
  ],
  gemma4: [
    shape("half quotes", '<|tool_call>call:write_file{content:<|"|>', '<|"|', 'x<|"|>}<tool_call|>', "complete"),
  ],
};

export const writeShape = ({ head, part, tail }, length) => head + part.repeat(Math.round(length / part.length)) + tail;
