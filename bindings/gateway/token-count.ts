/** Counts a prompt's tokens, and fits the reply's limit into what the context has left. */
import type { Model } from "./model.js";
import type { Connection } from "./servers/server.js";
import { encodeWith } from "./token-checks.js";

export interface TokenCount {
  tokens: number;
  estimated: boolean;
}

/** For a server that needs a limit, when neither the client nor the context's length gives one. */
const FALLBACK_LIMIT = 8192;
/** With less room than this, the server is left to refuse the prompt, so that the agent compacts its history. */
const LEAST_LIMIT = 256;
/** A little too many tokens for English and code, and about right for Chinese. */
const BYTES_PER_TOKEN = 3;

const byteLength = (text: string) => new TextEncoder().encode(text).length;

/** About the same, from a thousand of a long text's characters. */
function roughByteLength(text: string): number {
  const stride = Math.floor(text.length / 1000) | 1;
  let bytes = 0;
  for (let at = 0; at < text.length; at += stride) {
    const unit = text.charCodeAt(at);
    const isSurrogate = (unit & 0xf800) === 0xd800;
    bytes += unit < 0x80 ? 1 : unit < 0x800 || isSurrogate ? 2 : 3;
  }
  return bytes * stride;
}

export const estimateTokens = (text: string): TokenCount => ({
  tokens: Math.ceil(byteLength(text) / BYTES_PER_TOKEN),
  estimated: true,
});

export async function countTokens(prompt: string, addBos: boolean, model: Model, upstream: Connection) {
  const ids = await encodeWith(model.server, upstream, model.name)(prompt, addBos);
  if (!ids) return estimateTokens(prompt);
  // Later prompts are much like this one. The estimate stays a little high, so that few requests are refused.
  model.bytesPerToken = (0.97 * byteLength(prompt)) / Math.max(ids.length, 1);
  return { tokens: ids.length, estimated: false };
}

/** The limit beside a prompt of so many tokens. Claude Code asks for 32,000 of any model, and Codex names none. */
export function limitBeside(tokens: number, wanted: number | undefined, { server, contextLength }: Model) {
  if (server.spareTokens === undefined) return wanted;
  if (contextLength === undefined) return wanted ?? FALLBACK_LIMIT;
  const left = Math.max(contextLength - tokens - server.spareTokens, LEAST_LIMIT);
  return Math.min(wanted ?? left, left);
}

/**
 * The prompt's tokens as estimated, or `undefined` if they have to be counted. A count costs the server and the gateway
 * more than all the rest of a turn, so an estimate will do wherever it leaves the reply room.
 */
export function roughTokens(prompt: string, wanted: number | undefined, model: Model): number | undefined {
  const { server, contextLength, bytesPerToken } = model;
  if (server.spareTokens === undefined || contextLength === undefined) return 0;
  const tokens = Math.ceil(roughByteLength(prompt) / (bytesPerToken ?? BYTES_PER_TOKEN));
  const left = contextLength - tokens - server.spareTokens;
  // Only an estimate that rests on a count may lower a limit.
  const isRoomy = bytesPerToken !== undefined && left >= Math.max(contextLength / 16, FALLBACK_LIMIT / 2);
  return isRoomy || (wanted !== undefined && wanted <= left) ? tokens : undefined;
}
