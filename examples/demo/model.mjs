// A stand-in for a model, which replays two turns in Qwen3's markup: it calls a harmless tool, then quotes the result.

/** A small chat template in Qwen3's style. */
export const chatTemplate = `
{%- if tools %}{{ '<|im_start|>system\\nYou can call these tools:\\n<tools>\\n' }}
  {%- for tool in tools %}{{ tool | tojson }}{{ '\\n' }}{% endfor %}{{ '</tools><|im_end|>\\n' }}
{%- endif %}
{%- for message in messages %}
  {%- if message.role == 'tool' %}{{ '<|im_start|>user\\n<tool_response>\\n' + message.content + '\\n</tool_response>' }}
  {%- else %}{{ '<|im_start|>' + message.role + '\\n' + message.content }}
    {%- for call in message.tool_calls or [] %}
      {{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' }}
      {{- call.function.arguments | tojson }}{{ '}\\n</tool_call>' }}
    {%- endfor %}
  {%- endif %}{{ '<|im_end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}`;

const command = "echo Hello from toolsift";

/** The only calls that it makes, since a real agent runs them: the example client's tool, and each agent's shell. */
const CALLS = {
  weekday: { date: "2030-03-01" },
  Bash: { command },
  bash: { command },
  exec_command: { cmd: command },
};

export function reply(prompt) {
  const sinceItsTurn = prompt.split("<|im_start|>assistant\n").at(-2);
  const result = /<tool_response>\n(.*?)\n<\/tool_response>/s.exec(sinceItsTurn)?.[1];
  if (result !== undefined)
    return `<think>\nThe tool has answered.\n</think>\n\nThe tool said: ${result.trim().split("\n").at(-1)}`;
  const name = Object.keys(CALLS).find((each) => prompt.includes(`"function": {"name": "${each}"`));
  if (!name)
    return `There is no model here. Offer a tool named ${Object.keys(CALLS).join(" or ")}, and I will call it.`;
  const call = JSON.stringify({ name, arguments: CALLS[name] });
  return `<think>\nI will call ${name}.\n</think>\n\n<tool_call>\n${call}\n</tool_call>`;
}
