import { createParser } from "toolsift";
import { expect, test } from "vitest";
import { toolWith } from "../support/calls.ts";
import { bytesOf } from "../support/events.ts";

const show = (event) =>
  ({
    text: event.text,
    reasoning: event.text?.toUpperCase(),
    "tool-call-start": `«${event.name}:`,
    "tool-call-delta": event.delta,
    "tool-call-end": "»",
  })[event.type];

const coder = (schema) => ({ format: "qwen3_coder", tools: toolWith({ a: schema }) });
const key = "<parameter=a>\n";
const inValue = [`<tool_call><function=f>${key}`, "«f:{", key];

/** Each step is a chunk, what it lets out (reasoning in capitals), and what is then held. */
const scripts = {
  "text, only while it can become markup": [
    { format: "hermes" },
    ["Hi ", "Hi "],
    ["a <", "a ", "<"],
    ["tool_", "", "<tool_"],
    ["box \n", "<tool_box \n"],
    ["<thi", "<thi"],
    ["<<", "<", "<"],
  ],
  "whitespace, only at a segment's start": [
    { format: "hermes" },
    [" \n", "", " \n"],
    ["<think>\n", ""],
    ["so \n", "SO \n"],
    ["</thi", "", "</thi"],
    ["nk>\n\n", ""],
    [" ", "", " "],
    ["ok ", " ok "],
  ],
  "a marker after a backtick, for one character": [
    { format: "hermes" },
    ["Use ", "Use "],
    ["`", "`"],
    ["<|im_end|>", "", "<|im_end|>"],
    ["`", "<|im_end|>`"],
  ],
  "a JSON call until its name, then only the token in progress": [
    { format: "hermes" },
    ['<tool_call>{"name": "f', "", '<tool_call>{"name": "f'],
    ['"', "«f:{"],
    [', "arguments": {', ""],
    ['"a": ', "", '"a": '],
    ['"x', '"a":"x'],
    ["</tool_call>", "</tool_call>"],
    ["\\u00", "", "\\u00"],
    ['e9"', '\\u00e9"'],
    [', "b": 12', "", ', "b": 12'],
    [" ", ',"b":12', " "],
    ["}}", ""],
    ["</tool_call", "", "</tool_call"],
    [">", "}»"],
  ],
  "arguments before the name, until the name": [
    { format: "hermes" },
    ['<tool_call>{"arguments": {"a": 1}', "", '<tool_call>{"arguments": {"a": 1}'],
    [', "name": "f"', '«f:{"a":1'],
  ],
  "an opener, until a token does not fit": [
    { format: "hermes" },
    ["<tool_call> ", "", "<tool_call> "],
    ["i", "<tool_call> i"],
  ],
  "in a tagged string, only what may be its closer": [
    coder({ type: "string" }),
    ["<tool_call><function=f", "", "<tool_call><function=f"],
    [">", "«f:{"],
    ["<parameter=a>\n", '"a":"'],
    ["12", "12"],
    ["\n", "", "\n"],
    ["</parameter> ", "", "\n</parameter> "],
    ["x", "\\n</parameter> x"],
    ["</parameter></function>", '"'],
    ["</tool_call>", "}»"],
  ],
  "a bare value, while it may be a number": [
    coder({ type: ["string", "number"] }),
    inValue,
    ["12", "", `${key}12`],
    [" m", '"a":"12 m'],
  ],
  "no digit, where only a boolean could be other than a string": [
    coder({ type: ["string", "boolean"] }),
    inValue,
    ["1", '"a":"1'],
  ],
  "a bare value with no schema, while it may be JSON": [
    { format: "qwen3_coder" },
    inValue,
    ["[tru", "", `${key}[tru`],
    ["c", '"a":"[truc'],
  ],
  "a Python list until the first parenthesis, and no string": [
    { format: "pythonic" },
    ["[f", "", "[f"],
    ["(", "«f:{"],
    ["a='x", '"a":"x'],
    ["y", "y"],
    ["'", '"'],
  ],
  "in a Gemma string, only what may be its delimiter": [
    { format: "gemma4" },
    ["<|tool_call>call:f{", "«f:{"],
    ['a:<|"|>x', '"a":"x'],
    ["<|", "", "<|"],
    ["y", "<|y"],
  ],
  "a Harmony header, and none of the message": [
    { format: "openai" },
    ["<|channel|>analysis", "", "<|channel|>analysis"],
    ["<|message|>so", "SO"],
    ["<|end|><|start|>assistant<|channel|>final<|message|>H", "H"],
  ],
  "a bare object, until its arguments key": [
    { format: "llama3_json" },
    ['{"name": "f", ', "", '{"name": "f", '],
    ['"parameters": {"a": "x', '«f:{"a":"x'],
  ],
  "only the string that coerce may unquote": [
    { format: "mistral", coerce: true, tools: toolWith({ a: { type: "string" }, n: { type: "integer" } }) },
    ['[TOOL_CALLS]f[ARGS]{"a": "1', '«f:{"a":"1'],
    ['", "n": "2', '"', ', "n": "2'],
    ['0"', ',"n":20'],
  ],
  "nothing of a call, with toolCalls off": [{ format: "hermes", toolCalls: false }, ["a <tool_c", "a <tool_c"]],
};

const forms = [(chunk) => [chunk], (chunk) => [...chunk], (chunk) => [bytesOf(chunk)]];

test.each(Object.entries(scripts))("the parser holds %s", (_what, [options, ...steps]) => {
  for (const split of forms) {
    const parser = createParser(options);
    const actual = steps.map(([chunk]) => {
      const events = split(chunk).flatMap((piece) => parser.push(piece));
      return [chunk, events.map(show).join(""), parser.held];
    });
    parser.dispose();
    expect(actual).toEqual(steps.map(([chunk, out, held = ""]) => [chunk, out, held]));
  }
});
