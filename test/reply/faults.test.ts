// What a client is told of each server's errors.
import { respond } from "toolsift/http";
import { afterEach, expect, test, vi } from "vitest";
import { chatDelta, completion, framesOf, replay, sse, stall } from "./upstreams.js";

const options = { protocol: "openai-chat", model: "m", format: "hermes" };

async function failureOf(source) {
  const response = await respond(source, options);
  return { status: response.status, ...(await response.json()).error };
}

afterEach(() => vi.useRealTimers());

test.each([
  ["vLLM", 400, { error: { message: "This model's maximum context length is 4096 tokens.", code: 400 } }],
  ["SGLang", 400, { object: "error", message: "The input (9 tokens) is longer than the model's context length (8)." }],
  ["llama.cpp", 400, { error: { code: 400, message: "too much", type: "exceed_context_size_error" } }],
  ["Ollama", 400, { error: "the input length exceeds the context length" }],
  ["TGI", 422, { error: "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096." }],
  ["Workers AI", 413, { success: false, errors: [{ code: 5021, message: "too much" }] }],
  ["LM Studio", 400, { error: "The number of tokens to keep from the prompt is greater than the context length" }],
  ["OpenAI", 400, { error: { message: "too much", code: "context_length_exceeded" } }],
])("%s's overflow is context_length_exceeded, in its own words", async (_, status, body) => {
  const failure = await failureOf(Response.json(body, { status }));
  expect(failure).toMatchObject({ status, code: "context_length_exceeded" });
  expect(JSON.stringify(body)).toContain(failure.message.replace(`The upstream answered ${status}: `, ""));

  const told = await respond(Response.json(body, { status }), { ...options, protocol: "anthropic" });
  expect((await told.json()).error.message).toMatch(/^prompt is too long: /);

  const late = await respond(replay([sse(body)]), { ...options, protocol: "openai-responses", stream: true });
  expect(framesOf(await late.text()).at(-1).response.error.code).toBe("context_length_exceeded");
});

test.each([
  ["a code", { error: { message: "Pay up", code: "insufficient_quota" } }, 502, "insufficient_quota"],
  ["TGI's status", { error: { message: "Bad input", http_status_code: 422 } }, 422, "invalid_request_error"],
  ["OpenRouter's status", { error: { message: "Slow down", code: "429" } }, 429, "rate_limit_exceeded"],
  [
    "OpenRouter's status in a choice",
    { choices: [{ finish_reason: "error", error: { message: "Slow down", code: 429 } }] },
    429,
    "rate_limit_exceeded",
  ],
  [
    "a rate limit as one",
    { error: { message: "Exceeded the context size quota", code: 429 } },
    429,
    "rate_limit_exceeded",
  ],
  ["DeepSeek's want of capacity", chatDelta({}, "insufficient_system_resource"), 503, "server_error"],
])("an error in a frame keeps %s", async (_, frame, status, code) => {
  expect(await failureOf(replay([sse(completion("Hi")), sse(frame)]))).toMatchObject({ status, code });
});

test.each([
  ["dies", () => new Error("reset")],
  ["stalls", stall],
])("a 429 whose body %s is still a 429", async (_, end) => {
  vi.useFakeTimers();
  const failure = failureOf(replay(["Slow", end()], { status: 429 }));
  await vi.advanceTimersByTimeAsync(1000);
  expect(await failure).toMatchObject({ status: 429, message: expect.stringContaining("Slow") });
  expect(vi.getTimerCount()).toBe(0);
});

test.each([
  ["openai-responses", true, /OpenAI Responses/],
  ["openai-responses", false, /OpenAI Responses/],
  ["anthropic", true, /Anthropic Messages/],
  ["anthropic", false, /Anthropic Messages/],
])("an upstream that speaks %s (stream %s) is refused by name", async (protocol, stream, name) => {
  const failure = await failureOf(respond(["Hi"], { ...options, protocol, stream }));
  expect(failure).toMatchObject({ status: 502, message: expect.stringMatching(name) });
});
