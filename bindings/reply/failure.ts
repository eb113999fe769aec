/** What a client may be told of a failure, and what a log may hold of it. */
import type { Failure } from "../protocols/encoder.js";
import { Refusal, ToolsiftError } from "../shared/errors.js";
import { UpstreamError } from "./upstream/records.js";

export interface PublicFailure extends Failure {
  status: number;
  headers?: Readonly<Record<string, string>> | undefined;
}

/** The library's errors that only a request's content can cause. */
const REQUEST_FAULTS: readonly string[] = ["invalid-messages", "invalid-tools", "template-refused"];

/** These are about the server's own key. A client that got one would doubt its own. */
const KEY_STATUSES = [401, 407];

/** Only messages that were written for clients pass. Any other may hold a path, an address or a key. */
export function publicFailure(error: unknown, secret?: string): PublicFailure {
  if (error instanceof Refusal) {
    const { status, message, param, code, headers } = error;
    return { status, message, param, code, headers };
  }
  if (error instanceof UpstreamError) {
    const { status, upstreamCode: code } = error;
    if (KEY_STATUSES.includes(status)) return { status: 502, message: "The upstream refused the server's key." };
    if (isForClient(error)) return { status, code, message: withoutSecrets(error.message, secret) };
    return { status, code, message: status === 500 ? "The upstream failed." : error.summary };
  }
  if (error instanceof ToolsiftError && REQUEST_FAULTS.includes(error.code))
    return { status: 400, message: error.message };
  // It says only what kind of source was wrong.
  if (error instanceof ToolsiftError && error.code === "invalid-chunk") return { status: 500, message: error.message };
  return { status: 500, message: "The gateway failed. Its log has the cause." };
}

/** Under a 4xx, an upstream says what is wrong with the request. Under any other status its words are often a trace. */
export const isForClient = ({ status }: UpstreamError): boolean => status < 500 && !KEY_STATUSES.includes(status);

/** Some providers quote the key in their errors. */
export function withoutSecrets(text: string, secret: string | undefined): string {
  return (secret ? text.replaceAll(secret, "[key]") : text).replace(/\b(Bearer |sk-)[\w.*+/=-]{8,}/g, "[key]");
}

/** The cause names addresses, so it is for the log alone. */
export const connectionError = (cause: unknown): UpstreamError =>
  Object.assign(new UpstreamError("The connection to the upstream failed."), { cause });

/** An upstream's own words often quote the request that it refused, so a log has them only when `withWords` is set. */
export function loggedError(error: unknown, withWords = false): object {
  if (error instanceof Refusal) return { message: error.message };
  if (!(error instanceof UpstreamError)) return { message: error instanceof Error ? error.stack : String(error) };
  const hidesWords = !withWords && error.summary !== error.message;
  const message = hidesWords ? `${error.summary} Its words are logged only with prompts.` : error.message;
  return { status: error.status, message, code: error.upstreamCode, cause: rootCause(error.cause) };
}

function rootCause(cause: unknown): string | undefined {
  return cause instanceof Error ? (rootCause(cause.cause) ?? cause.message) : undefined;
}
