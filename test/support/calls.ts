/** One call, with its inner part spelled by the test. */

export const hermesCall = (json, name = "f") => `<tool_call>{"name": "${name}", "arguments": ${json}}</tool_call>`;
export const coderCall = (parameters, name = "f") =>
  `<tool_call><function=${name}>${parameters}</function></tool_call>`;
export const parameter = (key, value) => `<parameter=${key}>${value}</parameter>`;
export const gemmaCall = (members, name = "f") => `<|tool_call>call:${name}{${members}}<tool_call|>`;

const tag = (name) => `]<]minimax[>[<${name}>`;
export const element = (key, content) => tag(key) + content + tag(`/${key}`);
export const elementsCall = (elements) => element("tool_call", tag('invoke name="f"') + elements + tag("/invoke"));

/** The tool `f`, whose arguments have these schemas. */
export const toolWith = (properties, rest = {}) => [{ name: "f", parameters: { type: "object", properties, ...rest } }];
