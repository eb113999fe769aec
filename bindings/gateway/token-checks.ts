/** Holds a template against the server's tokenizer, once for each model. A mismatch spoils replies and shows no error. */
import { spellings } from "../format/patterns.js";
import type { Format } from "../format/types.js";
import type { Template } from "../prompt/template/types.js";
import { writeInLayout } from "../prompt/write/layout.js";
import { probeCall, read, readsAs } from "../prompt/write/read-back.js";
import { writingOf } from "../prompt/write/writing.js";
import { badSetup } from "../shared/errors.js";
import type { Origin } from "./model-template.js";
import type { Connection, ModelFacts, Server, ServerPrompt, Vocabulary } from "./servers/server.js";

export interface Tokenizer {
  server: Server;
  vocabulary: Vocabulary | undefined;
  /** `undefined` if the server does not say. */
  encode(text: string, addBos: boolean): Promise<readonly number[] | undefined>;
}

export const encodeWith =
  (server: Server, upstream: Connection, model: string | undefined): Tokenizer["encode"] =>
  async (text, addBos) => {
    const ids = await server.tokenize?.(upstream, text, addBos, model).catch(() => undefined);
    return Array.isArray(ids) ? ids : undefined;
  };

export const tokenizerOf = async (server: Server, upstream: Connection, facts: ModelFacts): Promise<Tokenizer> => ({
  server,
  vocabulary: await server.vocabulary?.(upstream, facts),
  encode: encodeWith(server, upstream, facts.name),
});

interface Checked {
  template: Template;
  origin: Origin;
  /** The prompt for a short chat. */
  chat: string;
  /** A prompt that the server wrote itself. */
  ownPrompt?: ServerPrompt | undefined;
}

/** The ids of "a". A route that gives another letter the same ones only counts, and says nothing of the tokenizer. */
async function letterOf(encode: Tokenizer["encode"]) {
  const [a, b] = await Promise.all([encode("a", false), encode("b", false)]);
  return String(a) === String(b) ? undefined : a;
}

/** Throws unless the template knows the tokens that it writes. An unknown BOS token will do if the server adds it. */
export async function checkMissingTokens({ missingTokens }: Template, { server, encode }: Tokenizer): Promise<void> {
  if (missingTokens.length === 0) return;
  const [withBos, without] = await Promise.all([encode("a", true), letterOf(encode)]);
  const addsBos = withBos && without ? withBos.length > without.length : server.alwaysAddsBos;
  const missing = missingTokens.filter((name) => name !== "bos_token" || !addsBos);
  if (missing.length === 0) return;
  const options = missing.map((name) => `${name.replace("_t", "T")} (--${name.replace("_", "-")})`);
  throw badSetup(
    `The chat template writes ${missing.join(" and ")}, which ${server.name} does not give. Pass the model's folder, ` +
      `or its tokenizer_config.json too, as chatTemplate (--chat-template), or set ${options.join(" and ")}.`,
  );
}

/**
 * Some templates have tags that are no tokens, as Llama 2's `[INST]`, but each has one to end a turn with. It throws for
 * a fault that the gateway would add, and gives a warning for one that the server's own routes have too.
 */
export async function checkControlTokens({ template, origin, chat, ownPrompt }: Checked, tokenizer: Tokenizer) {
  const { server, vocabulary, encode } = tokenizer;
  const isLeading = (token: string) => token === template.bosToken && chat.lastIndexOf(token) === 0;
  const tokens = template.controlTokens.filter((token) => chat.includes(token) && !isLeading(token));
  // A tokenizer may put a token for a space before any text.
  const one = (await letterOf(encode))?.length;
  if (tokens.length === 0 || (one === undefined && !vocabulary)) return undefined;
  for (const token of tokens)
    if (vocabulary ? vocabulary.added.includes(token) : ((await encode(token, false))?.length ?? 0) <= (one ?? 1))
      return undefined;

  const fault = `${server.name} reads the template's control tokens as plain letters: ${tokens.slice(0, 4).join(" ")}.`;
  const advice = server.name === "vllm" ? " For a Mistral model, start vLLM with --tokenizer-mode hf." : "";
  if (origin === "given") throw badSetup(`${fault} The chat template may be another model's.${advice}`);
  // Such a server puts control tokens into its own prompts, but would not read one in the start of a reply.
  const asText = ownPrompt?.ids && (await encode(ownPrompt.text, false));
  if (ownPrompt?.ids && asText && asText.length > ownPrompt.ids.length) throw badSetup(fault + advice);
  return `${fault} Its template may be another model's.`;
}

/** Whether the server's raw output would lack markup that the parser needs. Llama's calls do without `<|python_tag|>`. */
export function losesMarkup(format: Format, { vocabulary }: Tokenizer): boolean {
  const { specialTokens = [], reasoning = [], messages } = format;
  const isLost = (token: string) => vocabulary?.stripsControl === true && vocabulary.control.includes(token);
  if (reasoning.some(({ close }) => spellings(close).some(isLost))) return true;
  const lost = specialTokens.filter(isLost);
  if (lost.length === 0) return false;
  const [layout] = writingOf(format).layouts;
  if (messages || !layout) return true;
  const calls = [probeCall(layout)];
  const stripped = lost.reduce((text, token) => text.replaceAll(token, ""), writeInLayout(calls, layout));
  // Most formats read a call with no marker only as the whole answer, so one after prose would be lost.
  return read(`Well.\n${stripped}`, calls, format).toolCalls.length === 0 || !readsAs(stripped, calls, format);
}

/** Spellings that templates write out in full, for when the model's BOS token is not known. */
const USUAL_BOS = /^(<s>|<bos>|<BOS_TOKEN>|<\|begin_of_text\|>|<\|startoftext\|>|<｜begin▁of▁sentence｜>)/;

export async function findAddedBos(
  { template, chat }: Checked,
  { server, vocabulary, encode }: Tokenizer,
): Promise<string> {
  const bos = template.bosToken || USUAL_BOS.exec(chat)?.[0];
  if (!server.alwaysAddsBos || !bos || !chat.startsWith(bos) || vocabulary?.addsBos === false) return "";
  // Some tokenizers add none. SmolLM's BOS token is `<|im_start|>`, which opens its first turn and has to stay.
  const ids = await encode(bos + bos, true);
  return ids?.length === 2 && ids[0] === ids[1] ? "" : bos;
}
