// Whatever a chat upstream leaks or parses, a Chat client reads the same from the gateway, which repairs the upstream's
// own frames, as from `respond`, which writes them anew.
import assert from "node:assert/strict";
import { createGateway } from "../build/checked/dist/gateway.js";
import { respond } from "../build/checked/dist/http.js";
import { corpus } from "./corpus.mjs";
import { mutate } from "./mutate.mjs";

const ARGUMENTS = [['{"a":1}'], ["", '{"a"', ":1}"], ['{"a":'], ["{}", "x"], [""]];
const FINISH_REASONS = ["stop", "stop", "tool_calls", "length", "content_filter", null];
const TOOLS = [{ type: "function", function: { name: "f" } }];

function make(random) {
  const { format, seeds, inputs, tokens } = random.pick(corpus);
  const seed = random.pick(seeds);
  return {
    input: random.oneIn(2) ? seed.input : mutate(random, seed.input, tokens, inputs),
    format: format.name,
    stream: !random.oneIn(4),
    holdCalls: !random.oneIn(3),
    parallelCalls: !random.oneIn(6),
    stop: random.oneIn(6) ? [random.pick(["e", " t", "."])] : [],
  };
}

function bodyFor(input, finishReasons, random) {
  const deltas = [];
  let field = random.oneIn(4) ? "reasoning_content" : "content";
  for (const text of input.match(new RegExp(`.{1,${1 + random.below(12)}}`, "gsu")) ?? []) {
    if (random.oneIn(30)) field = field === "content" ? "reasoning_content" : "content";
    deltas.push({ [field]: text });
  }
  for (let index = 0; random.oneIn(3); index++) {
    const pieces = random.pick(ARGUMENTS).map((json, at) => ({
      tool_calls: [
        { index, ...(at === 0 && { id: `own${index}` }), function: { name: at ? "" : "f", arguments: json } },
      ],
    }));
    deltas.splice(random.oneIn(2) ? deltas.length : random.below(deltas.length + 1), 0, ...pieces);
  }
  const choices = deltas.map((delta) => ({ index: 0, delta }));
  choices.push({ index: 0, delta: {}, finish_reason: random.pick(finishReasons) });
  return [...choices.map((choice) => JSON.stringify({ choices: [choice] })), "[DONE]"].map(
    (data) => `data: ${data}\n\n`,
  );
}

async function read(response, stream) {
  const text = await response.text();
  const frames = stream
    ? [...text.matchAll(/^data: (\{.*)$/gm)].map(([, json]) => JSON.parse(json))
    : [JSON.parse(text)];
  const reply = { text: "", reasoning: "", calls: [], reasons: [] };
  for (const { choices = [], error } of frames) {
    if (error) return { error: error.message };
    for (const { delta, message = delta, finish_reason } of choices) {
      assert.deepEqual(reply.reasons, [], "Nothing follows the finish reason.");
      reply.text += message.content ?? "";
      reply.reasoning += message.reasoning_content ?? "";
      for (const { index = reply.calls.length, function: written } of message.tool_calls ?? []) {
        reply.calls[index] ??= { name: written.name, json: "" };
        reply.calls[index].json += written.arguments;
      }
      if (finish_reason) reply.reasons.push(finish_reason);
    }
  }
  return reply;
}

async function check({ input, format, stream, holdCalls, parallelCalls, stop }, random) {
  // A reply that is cut off may or may not get as far as an error.
  const mayFail = parallelCalls && stop.length === 0;
  const frames = bodyFor(input, mayFail ? [...FINISH_REASONS, "error"] : FINISH_REASONS, random);
  const upstream = async () => new Response(ReadableStream.from(frames.map((frame) => Buffer.from(frame))));
  const shared = { format, holdCalls, onError() {} };
  const gateway = createGateway({ ...shared, upstream: "http://upstream.test", server: "chat", fetch: upstream });
  const messages = [{ role: "user", content: "Hi" }];
  const body = JSON.stringify({ model: "m", messages, tools: TOOLS, stream, stop, parallel_tool_calls: parallelCalls });
  const repaired = await gateway.fetch("http://gateway.test/v1/chat/completions", { method: "POST", body });
  const options = { protocol: "openai-chat", model: "m", tools: TOOLS, upstreamStop: [], contentFilter: "ending" };
  const expected = await read(
    await respond(upstream(), { ...shared, ...options, stream, stop, parallelCalls }),
    stream,
  );
  const actual = await read(repaired, stream);
  // After its one call the gateway reads on, for the cost, and may meet an error that `respond` never sees.
  if (parallelCalls || !actual.error) assert.deepEqual(actual, expected);
}

export const passthrough = { make, check };
