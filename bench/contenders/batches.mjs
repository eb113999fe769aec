// The batch calls as entries in a race, over the same steps as interleaved.mjs.
import { createBatch, createByteBatch } from "toolsift";
import { packed } from "../../test/support/sink.mjs";
import { expectSame, outcomeOf } from "../outcome.mjs";

const decoder = new TextDecoder();

/** Reads the length of each piece. While `logs` is set, it also writes each stream's events down for the check. */
export class Sink {
  length = 0;
  logs = null;

  text(stream, text) {
    this.length ^= text.length;
    if (this.logs !== null) this.logs.get(stream).push({ type: "text", text });
  }

  reasoning(stream, text) {
    this.length ^= text.length;
    if (this.logs !== null) this.logs.get(stream).push({ type: "reasoning", text });
  }

  toolCallStart(stream, _index, _id, name) {
    this.logs?.get(stream).push({ type: "tool-call-start", name });
  }

  toolCallDelta(stream, _index, delta) {
    this.length ^= delta.length;
    if (this.logs !== null) this.logs.get(stream).push({ type: "tool-call-delta", delta });
  }

  toolCallEnd(stream, _index, { status }) {
    this.logs?.get(stream).push({ type: "tool-call-end", status });
  }
}

class ByteSink extends Sink {
  text(stream, bytes, from, to) {
    this.length ^= to - from;
    if (this.logs !== null) super.text(stream, decoder.decode(bytes.subarray(from, to)));
  }

  reasoning(stream, bytes, from, to) {
    this.length ^= to - from;
    if (this.logs !== null) super.reasoning(stream, decoder.decode(bytes.subarray(from, to)));
  }

  toolCallDelta(stream, index, bytes, from, to) {
    this.length ^= to - from;
    if (this.logs !== null) super.toolCallDelta(stream, index, decoder.decode(bytes.subarray(from, to)));
  }
}

export function batchEntry(name, batch, sink, replies, steps, feedSteps) {
  const open = () => replies.map(({ options }) => batch.open(options));
  const feed = (streams) => {
    feedSteps(streams);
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

export function textBatch(replies, steps) {
  const sink = new Sink();
  const batch = createBatch(sink);
  return batchEntry("batch", batch, sink, replies, steps, (streams) => {
    for (const chunks of steps) batch.step(streams, chunks);
  });
}

/** A step's bytes lie in one buffer, as a native detokenizer would hand them over. Packing them is not timed. */
export function byteBatch(replies, steps) {
  const encoder = new TextEncoder();
  const byteSteps = steps.map((chunks) => packed(chunks.map((token) => encoder.encode(token))));
  const sink = new ByteSink();
  const batch = createByteBatch(sink);
  return batchEntry("byte batch", batch, sink, replies, steps, (streams) => {
    for (const step of byteSteps) batch.step(streams, step[0], step[1]);
  });
}
