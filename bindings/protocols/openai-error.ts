/** The error object of both OpenAI protocols. */
export function openAiError(message: string, status: number) {
  const type = status === 429 ? "rate_limit_error" : status < 500 ? "invalid_request_error" : "server_error";
  return { message, type, code: status === 429 ? "rate_limit_exceeded" : type, param: null };
}

export function openAiErrorBody(message: string, status: number): string {
  return JSON.stringify({ error: openAiError(message, status) });
}
