/** A template like Qwen3.5's, whose prompt ends in `ending`. */
export const templateEndingIn = (ending) => `
{%- if tools %}<|im_start|>system\n{{ tools | tojson }}<|im_end|>\n{% endif %}
{%- for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content or "" }}
{%- for call in message.tool_calls or [] %}<tool_call>\n<function={{ call.function.name }}>\n
{%- for key, value in call.function.arguments | items %}{{ "\\n" }}<parameter={{ key }}>\n{{ value if value is string else value | tojson }}\n</parameter>{% endfor %}{{ "\\n" }}</function>\n</tool_call>{% endfor %}<|im_end|>\n{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant\n${ending}{% endif %}`;

export const thinkingTemplate = templateEndingIn(
  "{% if enable_thinking is defined and enable_thinking is false %}<think>\n\n</think>\n\n{% else %}<think>\n{% endif %}",
);

export const thoughtAndCall =
  "I should read it.\n</think>\n\n<tool_call>\n<function=read>\n<parameter=path>\na.ts\n</parameter>\n</function>\n</tool_call>";
