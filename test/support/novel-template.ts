/** A chat template whose markup no built-in format reads, and a call as it writes one. */
export const novelTemplate = `{% if tools %}<|from|>system
{{ tools | tojson }}<|over|>
{% endif %}{% for message in messages %}<|from|>{{ message.role }}
{{ message.content or "" }}{% for call in message.tool_calls or [] %}<|act|>{{ call.function.name }}<|with|>{{ call.function.arguments | tojson }}<|done|>{% endfor %}<|over|>
{% endfor %}{% if add_generation_prompt %}<|from|>assistant
{% endif %}`;

export const novelCall = '<|act|>f<|with|>{"n": 1}<|done|>';
