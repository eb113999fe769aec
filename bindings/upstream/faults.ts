/** The errors that upstreams report, in a frame or in the body of an error status. */
import { isObject, type JsonObject, tryParse } from "../shared/json.js";
import { excerpt, UpstreamError } from "./records.js";

export function reportsError(frame: JsonObject): boolean {
  return Boolean(frame.error) || frame.object === "error" || frame.success === false;
}

export function reportedError(frame: JsonObject): UpstreamError {
  const { message = excerpt(JSON.stringify(frame)), status } = details(frame);
  return new UpstreamError(`The upstream reported an error: ${message}`, status);
}

export function statusError(status: number, body: string): UpstreamError {
  const parsed = tryParse(body);
  const message = (isObject(parsed) && details(parsed).message) || (body.trim() && excerpt(body.trim()));
  return new UpstreamError(`The upstream answered ${status}${message ? `: ${message}` : "."}`, status);
}

function details(frame: JsonObject): { message: string | undefined; status: unknown } {
  const error = frame.error ?? (Array.isArray(frame.errors) ? frame.errors[0] : frame);
  const [message, status] = isObject(error) ? [error.message ?? error.detail, error.code] : [error, undefined];
  return { message: typeof message === "string" ? message : undefined, status };
}
