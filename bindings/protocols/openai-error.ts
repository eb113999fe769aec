/** The error object of both OpenAI protocols. */
import type { Failure } from "./encoder.js";

export function openAiError({ message, status = 500, code, param }: Failure) {
  const type = status === 429 ? "rate_limit_error" : status < 500 ? "invalid_request_error" : "server_error";
  return { message, type, code: code ?? (status === 429 ? "rate_limit_exceeded" : type), param: param ?? null };
}

export function openAiErrorBody(failure: Failure): string {
  return JSON.stringify({ error: openAiError(failure) });
}
