/** Counts a prompt's tokens, and fits the reply's limit into what the context has left. */
import type { Model } from "./model.js";
import type { Upstream } from "./upstream.js";

export interface TokenCount {
  tokens: number;
  estimated: boolean;
}

/** For a server that needs a limit, when neither the client nor the context's length gives one. */
const FALLBACK_LIMIT = 8192;
/** An estimate may be too high, so it never leaves a reply less than this. The upstream then has the last word. */
const LEAST_ESTIMATED_LIMIT = 256;

const byteLength = (text: string) => new TextEncoder().encode(text).length;

/** Three bytes a token is a little too many tokens for English and code, and about right for Chinese. */
export const estimateTokens = (text: string): TokenCount => ({
  tokens: Math.ceil(byteLength(text) / 3),
  estimated: true,
});

export async function countTokens(prompt: string, addBos: boolean, model: Model, upstream: Upstream) {
  const ids = await model.server.tokenize?.(upstream, prompt, addBos, model.name).catch(() => undefined);
  return Array.isArray(ids) ? { tokens: ids.length, estimated: false } : estimateTokens(prompt);
}

/** Claude Code asks for 32,000 tokens of any model, and Codex names no limit, which vLLM takes for 16. */
export async function fitLimit(
  wanted: number | undefined,
  prompt: string,
  model: Model,
  count: () => Promise<TokenCount>,
): Promise<number | undefined> {
  const { server, contextLength } = model;
  if (!server.needsFittingLimit) return wanted;
  if (contextLength === undefined) return wanted ?? FALLBACK_LIMIT;
  // No token is shorter than a byte, so most requests need no count.
  if (wanted !== undefined && byteLength(prompt) + wanted < contextLength) return wanted;
  const { tokens, estimated } = await count();
  // A prompt that is too long goes upstream all the same: agents know the server's own words, and compact on them.
  const left = Math.max(contextLength - tokens - 1, estimated ? LEAST_ESTIMATED_LIMIT : 1);
  return Math.min(wanted ?? left, left);
}
