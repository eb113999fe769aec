// However a damaged response is split, it gives the same records, and ends in one finish or one UpstreamError.
import assert from "node:assert/strict";
import { mutate } from "./mutate.mjs";
import { readUpstream, UpstreamError } from "./product.mjs";

const sse = (...frames) => frames.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join("");
const lines = (...frames) => frames.map((frame) => `${JSON.stringify(frame)}\n`).join("");
const choice = (fields) => ({ choices: [{ index: 0, ...fields }] });
const usage = { prompt_tokens: 3, completion_tokens: 2 };
const call = { index: 0, id: "a", type: "function", function: { name: "f", arguments: '{"a":1}' } };

const RESPONSES = [
  `${sse(choice({ text: "Hé" }), choice({ text: "🌱", finish_reason: "stop" }), { choices: [], usage })}data: [DONE]\n\n`,
  sse(
    choice({ delta: { reasoning_content: "Hm" } }),
    choice({ delta: { content: "Hi" } }),
    choice({ delta: { tool_calls: [call] } }),
    choice({ delta: {}, finish_reason: "tool_calls" }),
  ),
  `: ping\n\n${sse({ content: "Hi", stop: false }, { content: "", stop: true, stop_type: "limit", tokens_evaluated: 3 })}`,
  lines(
    { response: "Hi", thinking: "Hm", done: false },
    { response: "", done: true, done_reason: "stop", eval_count: 2 },
  ),
  `${sse({ response: "Hi" }, { response: 5, usage })}data: [DONE]\n\n`,
  JSON.stringify(
    { ...choice({ message: { content: "Hi", tool_calls: [call] }, finish_reason: "stop" }), usage },
    null,
    1,
  ),
  sse(choice({ text: "Hi" }), { error: { message: "Overloaded" } }),
];
const TOKENS = ["data: ", "event: error\n", "\r\n", "[DONE]", ...new Set(RESPONSES.join("").match(/"\w+"/g))];
const TYPES = ["text/event-stream", "application/x-ndjson", "application/json", "text/plain"];

async function outcomeOf(chunks, type) {
  const rows = [];
  try {
    for await (const record of readUpstream(
      new Response(ReadableStream.from(chunks), { headers: { "content-type": type } }),
    )) {
      // A generated id differs from run to run.
      const { id, ...fields } = record;
      if (fields.text !== undefined && rows.at(-1)?.type === fields.type) rows.at(-1).text += fields.text;
      else rows.push(fields);
    }
  } catch (error) {
    if (!(error instanceof UpstreamError)) throw error;
    rows.push({ type: "error" });
  }
  return rows;
}

export const upstream = {
  make: (random) => ({ input: mutate(random, random.pick(RESPONSES), TOKENS, RESPONSES), type: random.pick(TYPES) }),
  async check({ input, type }, random) {
    const bytes = new TextEncoder().encode(input);
    const whole = await outcomeOf([bytes], type);
    const ends = whole.filter((row) => row.type === "finish" || row.type === "error");
    assert.deepEqual(ends, [whole.at(-1)]);
    assert.deepEqual(await outcomeOf(random.split(bytes), type), whole);
  },
};
