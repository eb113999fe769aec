/** The gateway's own failures, and what a client may be told of any failure. */
import { RequestError } from "../protocols/conversation.js";
import { UpstreamError } from "../reply/upstream/records.js";
import { badSetup, Refusal, ToolsiftError } from "../shared/errors.js";

export { Refusal };

export class SetupError extends Refusal {
  constructor(message: string) {
    super(500, message, badSetup(message));
  }
}

export interface PublicError {
  code?: string | undefined;
  status: number;
  message: string;
  /** The request's field at fault. */
  param?: string | undefined;
  headers?: Readonly<Record<string, string>> | undefined;
}

/** The library's errors that only a request's content can cause. */
const REQUEST_FAULTS: readonly string[] = ["invalid-messages", "invalid-tools", "template-refused"];

/** Only messages that were written for clients pass. Any other may hold a path, an address or a key. */
export function publicError(error: unknown, { upstreamKey }: { upstreamKey: string | undefined }): PublicError {
  if (error instanceof Refusal) return { ...error, message: error.message };
  if (error instanceof RequestError) return { status: 400, message: error.message, param: error.field || undefined };
  if (error instanceof UpstreamError)
    return {
      status: error.status,
      code: error.upstreamCode,
      // A 500 is the upstream's own internal error, and is often a stack trace.
      message: error.status === 500 ? "The upstream failed." : withoutKey(error.message, upstreamKey),
    };
  if (error instanceof ToolsiftError && REQUEST_FAULTS.includes(error.code))
    return { status: 400, message: error.message };
  return { status: 500, message: "The gateway failed. Its log has the cause." };
}

/** An upstream's own words often quote the request that it refused, so a log has them only when `withWords` is set. */
export function loggedError(error: unknown, withWords = false): object {
  if (error instanceof Refusal) return { message: error.message };
  if (!(error instanceof UpstreamError)) return { message: error instanceof Error ? error.stack : String(error) };
  const message = withWords
    ? error.message
    : error.message.replace(/: .*/s, ". Its words are logged only with prompts.");
  return { status: error.status, message, code: error.upstreamCode, cause: rootCause(error.cause) };
}

function rootCause(cause: unknown): string | undefined {
  return cause instanceof Error ? (rootCause(cause.cause) ?? cause.message) : undefined;
}

/** Some providers quote the key in their errors. */
export const withoutKey = (text: string, key: string | undefined): string =>
  key === undefined ? text : text.replaceAll(key, "[key]");
