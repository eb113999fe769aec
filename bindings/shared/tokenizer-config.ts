/** Reads a model's `tokenizer_config.json`, in the spellings of transformers 4 and 5 and of vLLM's `/tokenizer_info`. */
import { isObject, type JsonObject } from "./json.js";

/** The templates in `chat_template`, by name. It may be one source, a list of `{ name, template }`, or a mapping. */
export function templatesIn(saved: unknown): Map<unknown, unknown> {
  if (Array.isArray(saved)) return new Map(saved.map((entry, at) => [entry?.name ?? at, entry?.template]));
  return new Map(isObject(saved) ? Object.entries(saved) : saved ? [["default", saved]] : []);
}

/** A token is its text, or an object with that as `content`. */
export function tokenText(token: unknown): string | undefined {
  const text = isObject(token) ? token.content : token;
  return typeof text === "string" ? text : undefined;
}

export interface ConfiguredTokens {
  /** `bos_token`, `eos_token` and the like, as templates read them. One that the model is said to lack is `""`. */
  readonly named: Readonly<Record<string, string>>;
  /** The tokens that are marked as special. */
  readonly special: readonly string[];
  /** Every text that the tokenizer reads as one token wherever it stands. Absent if the configuration does not say. */
  readonly added?: readonly string[] | undefined;
}

const membersOf = (value: unknown): unknown[] =>
  Array.isArray(value) ? value : isObject(value) ? Object.values(value) : [];
const textsOf = (tokens: readonly unknown[]) => tokens.flatMap((token) => tokenText(token) || []);

/** vLLM does not say which tokens are special, and Gemma adds ordinary ones such as `<table>` and runs of spaces. */
const looksSpecial = (token: unknown) => typeof token === "string" && !/^(\s*|▁*|<\/?[a-z]+\d?>)$/.test(token);

export function tokensIn(config: JsonObject): ConfiguredTokens {
  const extra = config.extra_special_tokens;
  const named = Object.entries({ ...(isObject(extra) && extra), ...config }).flatMap(([name, token]) => {
    const text = token === null ? "" : tokenText(token);
    return name.endsWith("_token") && text !== undefined ? [[name, text] as const] : [];
  });
  // `added_tokens` is the list in `tokenizer.json`, which is the only place that has them since transformers 5.
  const added = [config.added_tokens_decoder, config.added_tokens].flatMap(membersOf);
  const special = [
    ...named.map(([, text]) => text),
    ...added.filter((token) => (isObject(token) ? token.special : looksSpecial(token))),
    ...[config.additional_special_tokens, extra].flatMap(membersOf),
  ];
  return {
    named: Object.fromEntries(named),
    special: textsOf(special),
    added: added.length > 0 ? textsOf(added) : undefined,
  };
}
