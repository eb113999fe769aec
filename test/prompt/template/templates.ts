/** Chat templates written for these tests. Each is one plain template with the parts that a test replaces. */

export const tools = [
  {
    type: "function",
    function: {
      name: "book",
      description: "Books a table.",
      parameters: {
        type: "object",
        properties: {
          place: { type: "string" },
          seats: { type: "integer" },
          outside: { type: "boolean" },
          guests: { type: "array", items: { type: "string" } },
          note: { type: "string" },
        },
      },
    },
  },
  {
    type: "function",
    function: { name: "all_places", description: "Lists the places.", parameters: { type: "object" } },
  },
];

/** `m` is the message, `c` a call and `f` its function. A line break in a part is written as it is. */
const plain = {
  head: "",
  tools: "{% if tools %}<|turn|>tools\n{{ tools | tojson }}<|over|>{% endif %}",
  check: "",
  system: "<|turn|>system\n{{ m.content }}<|over|>",
  user: "<|turn|>user\n{{ m.content }}<|over|>",
  tool: "<|turn|>tool\n<answer>{{ m.content }}</answer><|over|>",
  start: "<|turn|>model\n",
  reasoning: "{% if m.reasoning_content %}<muse>{{ m.reasoning_content }}</muse>{% endif %}",
  text: "{{ m.content }}",
  beforeCalls: "",
  call: '<do>{"name": "{{ f.name }}", "arguments": {{ f.arguments | tojson }}}</do>',
  betweenCalls: "",
  afterCalls: "",
  end: "<|over|>",
  ask: "",
};

export function chatTemplate(changes = {}) {
  // Jinja drops a line break after a block tag, so each is written as a string.
  const parts = Object.fromEntries(
    Object.entries({ ...plain, ...changes }).map(([name, text]) => [name, text.replaceAll("\n", '{{ "\\n" }}')]),
  );
  return [
    parts.head + parts.tools,
    `{% for m in messages %}${parts.check}`,
    `{% if m.role == "system" %}${parts.system}`,
    `{% elif m.role == "user" %}${parts.user}`,
    `{% elif m.role == "tool" %}${parts.tool}`,
    `{% elif m.role == "assistant" %}${parts.start}${parts.reasoning}${parts.text}`,
    `{% if m.tool_calls %}${parts.beforeCalls}{% for c in m.tool_calls %}{% set f = c.function %}${parts.call}`,
    `{% if not loop.last %}${parts.betweenCalls}{% endif %}{% endfor %}${parts.afterCalls}{% endif %}${parts.end}`,
    "{% endif %}{% endfor %}",
    `{% if add_generation_prompt %}${parts.start}${parts.ask}{% endif %}`,
  ].join("");
}

/** A loop over a call's arguments, with `k` for the key and `v` for the value as bare text. */
export const eachArgument = (body) =>
  `{% for k, value in f.arguments | items %}{% set v = value if value is string else value | tojson %}${body}{% endfor %}`;

export const raise = (condition) => `{% if ${condition} %}{{ raise_exception("Not like that") }}{% endif %}`;

export const system = (content) => ({ role: "system", content });
export const user = (content) => ({ role: "user", content });
export const result = (id, content) => ({ role: "tool", tool_call_id: id, content });
export const assistant = (content, ...calls) => ({
  role: "assistant",
  content,
  ...(calls.length > 0 && { tool_calls: calls }),
});
export const call = (id, values, name = "book") => ({
  id,
  type: "function",
  function: { name, arguments: typeof values === "string" ? values : JSON.stringify(values) },
});
