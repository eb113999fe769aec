import { readFileSync } from "node:fs";
import { Template } from "@huggingface/jinja";

/** Reads a model's chat template from its tokenizer_config.json or chat_template.jinja. */
export function loadTemplate(path) {
  const text = readFileSync(path, "utf8");
  const config = path.endsWith(".json") ? JSON.parse(text) : { chat_template: text };
  const source = Array.isArray(config.chat_template) ? toolTemplate(config.chat_template) : config.chat_template;
  if (!source) throw new Error(`${path} holds no chat template. Try the model's chat_template.jinja.`);

  const template = new Template(source);
  const tokens = { bos_token: tokenText(config.bos_token), eos_token: tokenText(config.eos_token) };
  return {
    source,
    bosToken: tokens.bos_token,
    render: (messages, tools) =>
      template.render({ ...tokens, messages: messages.map(forTemplate), tools, add_generation_prompt: true }),
  };
}

function toolTemplate(templates) {
  const named = (wanted) => templates.find(({ name }) => name === wanted)?.template;
  return named("tool_use") ?? named("default");
}

const tokenText = (token) => token?.content ?? token ?? "";

/** Templates expect content as one string, and arguments as an object. */
function forTemplate({ content, tool_calls: calls, ...message }) {
  return {
    ...message,
    content: Array.isArray(content) ? content.map((part) => part.text).join("\n") : (content ?? ""),
    ...(calls?.length && {
      tool_calls: calls.map((call) => ({
        ...call,
        function: { ...call.function, arguments: parseArguments(call.function.arguments) },
      })),
    }),
  };
}

function parseArguments(json) {
  try {
    return JSON.parse(json);
  } catch {
    // Clients send a cut or malformed call back as they got it.
    return {};
  }
}
