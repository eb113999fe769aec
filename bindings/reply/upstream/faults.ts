/** The errors that upstreams report, in a frame or in the body of an error status. */
import { OVERFLOW_CODE } from "../../protocols/encoder.js";
import { isObject, type JsonObject, tryParse } from "../../shared/json.js";
import { excerpt, isErrorStatus, UpstreamError } from "./records.js";

/** How servers say that a prompt is too long, in an error's message, type or code. */
const OVERFLOW_SIGNS = [
  // OpenAI, vLLM, SGLang, Ollama, LM Studio, OpenRouter, and llama.cpp's `exceed_context_size_error`.
  /(exceed|maximum|longer than|greater than|larger than|overflow).{0,80}context[ _](length|size|window)/i,
  /context[ _](length|size|window).{0,80}(exceed|is only)/i,
  /longer than the maximum model length|exceeds the maximum allowed length|prompt (is )?too long/i,
  // TGI.
  /`inputs` (tokens \+ `max_new_tokens` must be|must have less than)/,
  // Workers AI.
  /^5021\b/,
];

export function reportsError(frame: JsonObject): boolean {
  return Boolean(frame.error) || frame.object === "error" || frame.success === false;
}

export function reportedError(frame: JsonObject): UpstreamError {
  const report = reportIn(frame);
  return errorOf("The upstream reported an error.", report.message ?? excerpt(JSON.stringify(frame)), report);
}

/** The body of each error status that held an error object in OpenAI's shape. */
export const errorBodies = /* @__PURE__ */ new WeakMap<object, string>();

export function statusError(status: number, body: string): UpstreamError {
  const parsed = tryParse(body.trim());
  const report = isObject(parsed) ? reportIn(parsed) : {};
  const message = report.message || (body.trim() && excerpt(body.trim()));
  const error = errorOf(`The upstream answered ${status}.`, message, { ...report, message, status });
  if (isObject(parsed) && isObject(parsed.error)) errorBodies.set(error, body);
  return error;
}

interface ErrorReport {
  message?: string | undefined;
  type?: string | undefined;
  code?: string | undefined;
  status?: number | undefined;
}

const stringIn = (value: unknown) => (typeof value === "string" && value !== "" ? value : undefined);

function reportIn(frame: JsonObject): ErrorReport {
  const error = frame.error ?? (Array.isArray(frame.errors) ? frame.errors[0] : frame);
  if (!isObject(error)) return { message: stringIn(error) };
  // Most servers put the status in `code`, some as a string. TGI has `http_status_code`.
  const codeIsStatus = isErrorStatus(Number(error.code));
  return {
    message: stringIn(error.message ?? error.detail),
    type: stringIn(error.type),
    code: codeIsStatus ? undefined : typeof error.code === "number" ? String(error.code) : stringIn(error.code),
    status: [error.http_status_code, error.status_code, error.status, error.code].map(Number).find(isErrorStatus),
  };
}

function errorOf(summary: string, words: string, { message, type, code, status }: ErrorReport): UpstreamError {
  // A rate limit may speak of tokens and context too, but its cure is to wait.
  const overflows =
    status !== 429 && [message, type, code].some((text) => text && OVERFLOW_SIGNS.some((sign) => sign.test(text)));
  if (!overflows) return new UpstreamError(summary, status, code, words);
  // Clients retry a 5xx, which cannot help here.
  return new UpstreamError(summary, status !== undefined && status < 500 ? status : 400, OVERFLOW_CODE, words);
}
