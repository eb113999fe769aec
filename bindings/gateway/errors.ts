/** What a client may be told of a failure in the gateway. */
import { RequestError } from "../protocols/conversation.js";
import { type PublicFailure, publicFailure } from "../reply/failure.js";

export { loggedError } from "../reply/failure.js";
export { Refusal } from "../shared/errors.js";

export function publicError(error: unknown, { upstreamKey }: { upstreamKey: string | undefined }): PublicFailure {
  if (error instanceof RequestError) return { status: 400, message: error.message, param: error.field || undefined };
  return publicFailure(error, upstreamKey);
}
