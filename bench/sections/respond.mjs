// `respond`, SSE bytes in to SSE bytes out, beside a proxy that only parses and re-serialises each frame.
import assert from "node:assert/strict";
import { respond } from "toolsift/http";
import { raceAwaiting } from "../race.mjs";

/** One frame a read is a model slower than its server, and the worst case; more arrive together under load. */
const FRAMES_PER_READ = [1, 16];

const numbered = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");
const reasoning = numbered(40, (n) => `Step ${n}: the cache must forget its oldest entry first, so a list will do.`);
const prose = numbered(
  40,
  (n) => `Point ${n}. Here is the file that you asked for, with a test of each function in it.`,
);
const input = {
  path: "src/cache.js",
  content: numbered(80, (n) => `export const get${n} = (key) => store.get("entry-" + key) ?? { hits: ${n} };`),
};
const output = `<think>${reasoning}</think>${prose}<tool_call>\n${JSON.stringify({ name: "write_file", arguments: input })}\n</tool_call>`;

/** The frames that vLLM's completions endpoint sends for these tokens. */
function upstreamFrames(tokens) {
  const frame = (fields) =>
    `data: ${JSON.stringify({ id: "cmpl-9f2c41d07be84a5c8d1e6b3a72f0c594", object: "text_completion", created: 1798185600, model: "Qwen/Qwen3-32B", ...fields })}\n\n`;
  const choice = (text, finish_reason) =>
    frame({ choices: [{ index: 0, text, logprobs: null, finish_reason, stop_reason: null }], usage: null });
  const usage = frame({ choices: [], usage: { prompt_tokens: 100, completion_tokens: tokens.length } });
  return [...tokens.map((token) => choice(token, null)), choice("", "stop"), usage, "data: [DONE]\n\n"];
}

function upstream(reads) {
  let next = 0;
  const pull = (controller) => (next < reads.length ? controller.enqueue(reads[next++]) : controller.close());
  return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }));
}

/** As lean as such a proxy gets: one transform, no SSE library, and one write for each read. */
function plainProxy(response) {
  const [decoder, encoder] = [new TextDecoder(), new TextEncoder()];
  let rest = "";
  const transform = (bytes, controller) => {
    const frames = (rest + decoder.decode(bytes, { stream: true })).split("\n\n");
    rest = frames.pop();
    let text = "";
    for (const frame of frames)
      text += frame === "data: [DONE]" ? `${frame}\n\n` : `data: ${JSON.stringify(JSON.parse(frame.slice(6)))}\n\n`;
    controller.enqueue(encoder.encode(text));
  };
  return new Response(response.body.pipeThrough(new TransformStream({ transform })));
}

/** Each protocol's frame, as its pieces of reasoning, text and arguments. */
const PIECES = {
  "openai-chat": ({ choices: [choice] }) => [
    choice?.delta.reasoning_content,
    choice?.delta.content,
    choice?.delta.tool_calls?.[0].function.arguments,
  ],
  "openai-responses": ({ type, delta }) =>
    ["reasoning_summary_text", "output_text", "function_call_arguments"].map((name) =>
      type === `response.${name}.delta` ? delta : "",
    ),
  anthropic: ({ delta }) => [delta?.thinking, delta?.text, delta?.partial_json],
};

const contenders = [
  {
    name: "plain proxy",
    run: plainProxy,
    check: (frames) => assert.equal(frames.map(({ choices }) => choices[0]?.text).join(""), output),
  },
  ...Object.entries(PIECES).map(([protocol, piecesOf]) => ({
    name: `respond ${protocol}`,
    run: (response) => respond(response, { protocol, model: "Qwen/Qwen3-32B", stream: true, format: "hermes" }),
    check(frames) {
      const joined = (at) => frames.map((frame) => piecesOf(frame)[at]).join("");
      assert.deepEqual([joined(0), joined(1), JSON.parse(joined(2))], [reasoning, prose, input]);
    },
  })),
];

function entryOf({ name, run, check }, reads, units) {
  return {
    name,
    units,
    async check() {
      const wire = await (await run(upstream(reads))).text();
      check([...wire.matchAll(/^data: (\{.*)$/gm)].map((match) => JSON.parse(match[1])));
    },
    async run() {
      const reader = (await run(upstream(reads))).body.getReader();
      while (!(await reader.read()).done);
    },
  };
}

export default async function* proxies(context) {
  const [tokens] = await context.tokenize([output]);
  const frames = upstreamFrames(tokens);
  for (const size of FRAMES_PER_READ) {
    const name = `${size} ${size === 1 ? "frame" : "frames"} a read`;
    if (!context.wants(name)) continue;
    const reads = [];
    for (let at = 0; at < frames.length; at += size)
      reads.push(new TextEncoder().encode(frames.slice(at, at + size).join("")));
    const entries = contenders.map((contender) => entryOf(contender, reads, tokens.length));
    yield { name, unit: "ns a token", results: await raceAwaiting(entries, context) };
  }
}
