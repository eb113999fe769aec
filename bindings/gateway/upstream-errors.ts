/** The ways in which an upstream can fail before it says anything itself. */
import { UpstreamError } from "../reply/upstream/records.js";

export const SETUP = "setup_error";

/**
 * The statuses that must not reach a client as they are: it would doubt its own key, or follow the redirect. Only the
 * operator can mend either, so they become a 400, which no client retries.
 */
export function accessError(status: number): UpstreamError | undefined {
  if (status === 401)
    return new UpstreamError(
      "The upstream refused the gateway's key. Give it as upstreamKey (TOOLSIFT_UPSTREAM_KEY).",
      400,
      SETUP,
    );
  if (status >= 300 && status < 400)
    return new UpstreamError(
      "The upstream answered with a redirect, which is not followed. Give its final URL.",
      400,
      SETUP,
    );
  return undefined;
}

export const timeoutError = (milliseconds: number): UpstreamError =>
  new UpstreamError(`The upstream was silent for ${milliseconds} ms.`, 504);
