// Both sides of a transcoder, for its tests, fuzz target and benchmark: the frames that real servers write, and what a
// client reads from a stream.
import assert from "node:assert/strict";

const sse = (frame) => `data: ${JSON.stringify(frame)}\n\n`;
const DONE = "data: [DONE]\n\n";
const MODEL = "Qwen/Qwen3-32B";
/** A second passes every fifty tokens. */
const secondAt = (at) => 1798185600 + Math.floor(at / 50);
const tokenIdAt = (at) => (at * 7919) % 151_000;

const completion = (fields) =>
  sse({
    id: "cmpl-9f2c41d07be84a5c8d1e6b3a72f0c594",
    object: "text_completion",
    created: secondAt(0),
    model: MODEL,
    ...fields,
  });
const completionChoice = (text, finish_reason) =>
  completion({ choices: [{ index: 0, text, logprobs: null, finish_reason, stop_reason: null }], usage: null });

const chat = (delta, finish_reason, at) =>
  sse({
    choices: [{ finish_reason, index: 0, delta }],
    created: secondAt(at),
    id: "chatcmpl-Zk3vQ8rT1bXw7LmN",
    model: MODEL,
    object: "chat.completion.chunk",
  });

/** Go's encoder escapes what HTML would read. */
const goLine = (frame) =>
  `${JSON.stringify(frame).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`)}\n`;
const ollama = (at, fields) => {
  const created_at = new Date(secondAt(at) * 1000).toISOString().replace("000Z", `${tokenIdAt(at)}Z`);
  return goLine({ model: "qwen3:32b", created_at, ...fields });
};

const llama = (content, at, fields) =>
  sse({
    index: 0,
    content,
    tokens: [],
    stop: false,
    id_slot: -1,
    tokens_predicted: at,
    tokens_evaluated: 100,
    ...fields,
  });

/** Each server's `frame(text, at)` for its token number `at`, and the frames that `end(count)` a reply cleanly. */
export const SERVERS = {
  vLLM: {
    frame: (text) => completionChoice(text, null),
    end: (count) => [
      completionChoice("", "stop"),
      completion({ choices: [], usage: { prompt_tokens: 100, completion_tokens: count } }),
      DONE,
    ],
  },
  "llama.cpp": {
    frame: (text, at) => llama(text, at + 1, { tokens: [tokenIdAt(at)] }),
    end: (count) => [llama("", count, { stop: true, stop_type: "eos" })],
  },
  Ollama: {
    frame: (response, at) => ollama(at, { response, done: false }),
    end: (count) => [
      ollama(count, { response: "", done: true, done_reason: "stop", prompt_eval_count: 100, eval_count: count }),
    ],
  },
  chat: {
    frame: (content, at) => chat({ content }, null, at),
    reasoningFrame: (reasoning_content, at) => chat({ reasoning_content }, null, at),
    end: (count) => [chat({}, "stop", count), DONE],
  },
};

/** A whole reply's frames. */
export const framesFor = ({ frame, end }, tokens) => [...tokens.map(frame), ...end(tokens.length)];

/** Takes the text out of a frame that is a delta, in any of the protocols. */
function takeDelta(frame) {
  const inChat = frame.choices?.[0]?.delta;
  const call = inChat?.tool_calls?.[0];
  const inResponses = /reasoning/.test(frame.type) ? "reasoning" : /text/.test(frame.type) ? "text" : "arguments";
  for (const [holder, key, kind] of [
    [inChat, "content", "text"],
    [inChat, "reasoning_content", "reasoning"],
    [!call?.id && call?.function, "arguments", "arguments"],
    [frame.delta, "text", "text"],
    [frame.delta, "thinking", "reasoning"],
    [frame.delta, "partial_json", "arguments"],
    [frame, "delta", inResponses],
  ]) {
    const piece = holder?.[key];
    if (typeof piece !== "string") continue;
    assert.notEqual(piece, "");
    holder[key] = "";
    return { kind, piece };
  }
  return undefined;
}

/**
 * A client's stream as `{ frame, kind?, text? }` rows, with random ids and times blanked, and deltas joined where
 * nothing else in their frames differs. It throws unless the bytes are UTF-8, and whole frames numbered in order.
 */
export function readWire(bytes) {
  const wire = new TextDecoder("utf-8", { fatal: true })
    .decode(bytes)
    .replace(/(id":"(?:chatcmpl-|msg_|resp_|rs_|fc_|ctc_|call_))[a-zA-Z0-9]{24}/g, "$1")
    .replace(/"(created|created_at|completed_at)":\d+/g, '"$1":0');
  if (wire.startsWith("{")) return [{ frame: wire }];
  const frames = wire.split("\n\n");
  assert.equal(frames.pop(), "");
  const rows = [];
  for (const [number, text] of frames.entries()) {
    if (text === "data: [DONE]" || text === ": keep-alive") continue;
    const [, event, data] =
      /^(?:event: ([\w.]+)\n)?data: ([^\r\n\u0085\u2028\u2029]+)$/.exec(text) ?? assert.fail(text);
    const { sequence_number = number, ...fields } = JSON.parse(data);
    assert.deepEqual([sequence_number, event], [number, fields.type]);
    if (event === "keepalive") continue;
    const { kind, piece } = takeDelta(fields) ?? {};
    const frame = JSON.stringify(fields);
    if (kind && rows.at(-1)?.frame === frame) rows.at(-1).text += piece;
    else rows.push(kind ? { frame, kind, text: piece } : { frame });
  }
  return rows;
}

/** The reasoning, text and arguments in a client's stream, each joined. */
export function contentOf(bytes) {
  const content = { reasoning: "", text: "", arguments: "" };
  for (const { kind, text } of readWire(bytes)) if (kind) content[kind] += text;
  return content;
}
