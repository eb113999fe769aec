/** Outputs to start from: some that show how models go wrong, then each format's own. */
import { formatNames, getFormat } from "toolsift";
import type { Input } from "./state.js";

export interface Sample extends Input {
  title: string;
}

export const sampleTools = `[{
  "name": "get_forecast",
  "parameters": {"type": "object", "properties": {
    "city": {"type": "string"},
    "postcode": {"type": "string"},
    "days": {"type": "integer"}}}
}]`;

function sample(title: string, format: string, output: string, options: Input["options"] = {}): Sample {
  return { title, format, output, tools: sampleTools, template: "", prefill: "", options };
}

export const firstSample = sample(
  "Reasoning and two calls",
  "hermes",
  `<think>
Two cities, so two forecasts.
</think>

I'll check both.
<tool_call>
{"name": "get_forecast", "arguments": {'city': 'Tokyo', 'days': 3,}}
</tool_call>
<tool_call>
{"name": "get_forecast", "arguments": {"city": "Zürich", "days": 3}}
</tool_call>`,
);

export const situations: readonly Sample[] = [
  firstSample,
  sample(
    "Types from the schema",
    "qwen3_coder",
    `<tool_call>
<function=get_forecast>
<parameter=postcode>
10115
</parameter>
<parameter=days>
3
</parameter>
</function>
</tool_call>`,
  ),
  sample(
    "A missing closing tag",
    "qwen3_coder",
    `<tool_call>
<function=get_forecast>
<parameter=city>
Tokyo
<parameter=days>
3
</parameter>
</function>
</tool_call>`,
  ),
  sample(
    "Cut by the token limit",
    "hermes",
    'One moment.\n<tool_call>\n{"name": "get_forecast", "arguments": {"days": 3, "city": "San Fran',
    { finishReason: "length" },
  ),
  sample(
    "A malformed call",
    "hermes",
    '<tool_call>\n{"name": "get_forecast", "arguments": {"city": "Tokyo", "days": 1 + 2}}\n</tool_call>\nBack in a moment.',
  ),
  sample(
    "Markup that is only quoted",
    "hermes",
    'A call opens with <tool_call> and holds JSON.\n<tool_call>\n{"name": "get_forecast", "arguments": {"city": "</tool_call>"}}\n</tool_call>',
  ),
  sample(
    "A draft, then the call",
    "hermes",
    `<think>
Perhaps <tool_call>{"name": "get_forecast", "arguments": {"city": "Kyoto"}}</tool_call>, but the user said Tokyo.
</think>

<tool_call>
{"name": "get_forecast", "arguments": {"city": "Tokyo"}}
</tool_call>`,
  ),
  sample(
    "A call in another format",
    "hermes",
    "Checking.\n<tool_call>get_forecast\n<arg_key>city</arg_key>\n<arg_value>Tokyo</arg_value>\n</tool_call>",
  ),
  sample(
    "Reasoning opened by the prompt",
    "hermes",
    "No tool is needed for a greeting.\n</think>\n\nHello! Which city shall I look up?",
    { startInReasoning: "true" },
  ),
];

export const formatSamples: readonly Sample[] = formatNames.flatMap((title) => {
  const { name, sample: output } = getFormat(title);
  return name === title && output
    ? [{ title, format: name, output, tools: "", template: "", prefill: "", options: {} }]
    : [];
});

export const samples: readonly Sample[] = [...situations, ...formatSamples];
