// The batch calls as entries in a race, over the same steps as interleaved.mjs.
import { createBatch, createByteBatch } from "toolsift";
import { expectSame, outcomeOf } from "../outcome.mjs";

const decoder = new TextDecoder();
const asText = (piece) => (typeof piece === "string" ? piece : decoder.decode(piece));

/** Reads the length of each piece. While `logs` is set, it also writes each stream's events down for the check. */
class Sink {
  length = 0;
  logs = null;

  text(stream, text) {
    this.length ^= text.length;
    if (this.logs !== null) this.logs.get(stream).push({ type: "text", text: asText(text) });
  }

  reasoning(stream, text) {
    this.length ^= text.length;
    if (this.logs !== null) this.logs.get(stream).push({ type: "reasoning", text: asText(text) });
  }

  toolCallStart(stream, _index, _id, name) {
    this.logs?.get(stream).push({ type: "tool-call-start", name });
  }

  toolCallDelta(stream, _index, delta) {
    this.length ^= delta.length;
    if (this.logs !== null) this.logs.get(stream).push({ type: "tool-call-delta", delta: asText(delta) });
  }

  toolCallEnd(stream, _index, { status }) {
    this.logs?.get(stream).push({ type: "tool-call-end", status });
  }
}

function entry(name, create, replies, steps) {
  const sink = new Sink();
  const batch = create(sink);
  const open = () => replies.map(({ options }) => batch.open(options));
  const feed = (streams) => {
    for (const chunks of steps) batch.step(streams, chunks);
    for (const stream of streams) batch.finish(stream, "stop");
  };
  return {
    name,
    units: steps.length * replies.length,
    check() {
      const streams = open();
      sink.logs = new Map(streams.map((stream) => [stream, []]));
      feed(streams);
      for (const [at, stream] of streams.entries())
        expectSame(outcomeOf(sink.logs.get(stream)), replies[at].expected, `Stream ${at} of ${name}`);
      sink.logs = null;
    },
    run(times) {
      for (let time = 0; time < times; time++) feed(open());
    },
  };
}

export const textBatch = (replies, steps) => entry("batch", createBatch, replies, steps);

/** Each token's bytes exist once, as in a server's vocabulary. */
export function byteBatch(replies, steps) {
  const encoder = new TextEncoder();
  const vocabulary = new Map([...new Set(steps.flat())].map((token) => [token, encoder.encode(token)]));
  const byteSteps = steps.map((chunks) => chunks.map((token) => vocabulary.get(token)));
  return entry("byte batch", createByteBatch, replies, byteSteps);
}
