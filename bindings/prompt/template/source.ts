/** Reads what `createTemplate` is given: a template's Jinja source, or a tokenizer's configuration that holds it. */
import { describe, ToolsiftError } from "../../shared/errors.js";
import { isObject, type JsonObject, tryParse } from "../../shared/json.js";
import { type ConfiguredTokens, templatesIn, tokensIn } from "../../shared/tokenizer-config.js";

export interface Source {
  /** The source for conversations with tools, and for those without. Most models have one for both. */
  readonly withTools: string;
  readonly withoutTools: string;
  readonly tokens: ConfiguredTokens;
  readonly responseTemplate: unknown;
}

/** The longest known template has about 50,000 characters. */
const LONGEST_SOURCE = 1_000_000;

/** For a configuration that has only a `response_template`: it gives a format, and no prompt. */
const NO_TEMPLATE = "{{ raise_exception('the configuration has no chat_template') }}";

const invalid = (message: string) => new ToolsiftError("invalid-template", message);

export function readSource(given: unknown): Source {
  const config = configOf(given);
  const template = config.chat_template ?? (config.response_template ? NO_TEMPLATE : undefined);
  if (!template) throw invalid("The configuration has no chat_template. Newer models keep it in chat_template.jinja.");
  const templates = templatesIn(template);
  const [forTools, byDefault] = [templates.get("tool_use"), templates.get("default")];
  if (!forTools && !byDefault) throw invalid('chat_template has no template named "default" or "tool_use"');
  return {
    withTools: checked(forTools ?? byDefault),
    withoutTools: checked(byDefault ?? forTools),
    tokens: tokensIn(config),
    responseTemplate: config.response_template ?? undefined,
  };
}

function configOf(given: unknown): JsonObject {
  if (isObject(given) && !ArrayBuffer.isView(given)) return given;
  if (typeof given !== "string") {
    const kind = ArrayBuffer.isView(given) ? "bytes" : describe(given);
    throw invalid(`A template must be Jinja source or a parsed tokenizer_config.json, not ${kind}`);
  }
  const text = given.replace(/^\ufeff/, "");
  const parsed = tryParse(text);
  if (isObject(parsed)) return parsed;
  if (/^\s*\{\s*"/.test(text)) throw invalid("The template starts as a JSON file, but is not valid JSON");
  return { chat_template: text || " " };
}

function checked(source: unknown): string {
  if (typeof source !== "string") throw invalid(`chat_template must be a string, but is ${describe(source)}`);
  if (source.length > LONGEST_SOURCE) throw invalid(`A template may have at most ${LONGEST_SOURCE} characters`);
  if (!/\{[{%]/.test(source))
    throw invalid(`The template has no Jinja in it: ${describe(source)}. Pass a file's text.`);
  if (/\{\{-? ?(if |range [^}]{0,40})?\$?\.(Messages|Prompt|System)\b/.test(source))
    throw invalid("The template is one of Ollama's Go templates, not Jinja. Use the model's chat_template.jinja.");
  return source;
}
