// `respond`, SSE bytes in to SSE bytes out, beside web streams that pass the same bytes through untouched.
import assert from "node:assert/strict";
import { respond } from "toolsift/http";
import { raceAwaiting } from "../race.mjs";
import { checkReply, FRAMES_PER_READ, loadTokens, OPTIONS, readsOf } from "../workloads/replies.mjs";

const PROTOCOLS = ["openai-chat", "openai-responses", "anthropic"];

function upstream(reads) {
  let next = 0;
  const pull = (controller) => (next < reads.length ? controller.enqueue(reads[next++]) : controller.close());
  return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }));
}

/** The least that a stream in between can cost: it reads on demand, and is cheaper than a `TransformStream`. */
function passThrough(response) {
  const reader = response.body.getReader();
  const pull = (controller) =>
    reader.read().then(({ done, value }) => (done ? controller.close() : controller.enqueue(value)));
  return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }));
}

const transformStream = (response) => new Response(response.body.pipeThrough(new TransformStream()));

function entryOf(name, run, check, reads, units) {
  return {
    name,
    units,
    check: async () => check(Buffer.from(await (await run(upstream(reads))).arrayBuffer())),
    async run() {
      const reader = (await run(upstream(reads))).body.getReader();
      while (!(await reader.read()).done);
    },
  };
}

export default async function* proxies(context) {
  const tokens = await loadTokens(context);
  for (const [name, size] of Object.entries(FRAMES_PER_READ)) {
    if (!context.wants(name)) continue;
    const reads = readsOf("vLLM", tokens, size);
    const untouched = (bytes) => assert(bytes.equals(Buffer.concat(reads)));
    const entries = [
      ["TransformStream", transformStream, untouched],
      ["bare stream", passThrough, untouched],
      ...PROTOCOLS.map((protocol) => [
        `respond ${protocol}`,
        (response) => respond(response, { ...OPTIONS, protocol }),
        checkReply,
      ]),
    ].map((contender) => entryOf(...contender, reads, tokens.length));
    yield { name, unit: "ns a token", results: await raceAwaiting(entries, context) };
  }
}
