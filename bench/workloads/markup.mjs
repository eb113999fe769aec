// Writes a reply as each format's models do. None ends with an end-of-turn token, which servers leave out.

const entries = (input, write) => Object.entries(input).map(([key, value]) => write(key, value));
const json = (input) => `{${entries(input, (key, value) => `"${key}": ${JSON.stringify(value)}`).join(", ")}}`;
const think = (reasoning) => (reasoning ? `<think>\n${reasoning}</think>\n\n` : "");

const chatml =
  (writeCall) =>
  ({ reasoning, calls, content }) =>
    think(reasoning) + calls.map((call) => `<tool_call>\n${writeCall(call)}\n</tool_call>`).join("\n") + content;

const parameter = (key, value) => `<parameter=${key}>\n${value}\n</parameter>\n`;
const pythonCall = ({ name, input }) =>
  `${name}(${entries(input, (key, value) => `${key}=${JSON.stringify(value)}`).join(", ")})`;

/** By format name: JSON, tagged, Python and Harmony. */
export const WRITERS = {
  hermes: chatml(({ name, input }) => `{"name": "${name}", "arguments": ${json(input)}}`),
  qwen3_coder: chatml(({ name, input }) => `<function=${name}>\n${entries(input, parameter).join("")}</function>`),
  pythonic: ({ calls, content }) => (calls.length > 0 ? `[${calls.map(pythonCall).join(", ")}]` : "") + content,
  harmony: ({ reasoning, calls, content }) =>
    [
      reasoning && `<|channel|>analysis<|message|>${reasoning}<|end|>`,
      ...calls.map(
        ({ name, input }) =>
          `<|channel|>commentary to=functions.${name} <|constrain|>json<|message|>${JSON.stringify(input)}<|call|>`,
      ),
      content && `<|channel|>final<|message|>${content}`,
    ]
      .filter(Boolean)
      .join("<|start|>assistant"),
};
