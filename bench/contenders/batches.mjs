// The batch calls as entries in a race, over the same steps as interleaved.mjs.
import { createBatch, createByteBatch } from "toolsift";
import { expectSame, outcomeOf } from "../outcome.mjs";

/** Counts what it is given. While `logs` is set, it also writes each stream's events down for the check. */
class TextSink {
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

const decoder = new TextDecoder();

/** Its methods are its own, so that neither sink meets both strings and bytes. */
class ByteSink extends TextSink {
  text(stream, bytes) {
    this.length ^= bytes.length;
    if (this.logs !== null) this.logs.get(stream).push({ type: "text", text: decoder.decode(bytes) });
  }

  reasoning(stream, bytes) {
    this.length ^= bytes.length;
    if (this.logs !== null) this.logs.get(stream).push({ type: "reasoning", text: decoder.decode(bytes) });
  }

  toolCallDelta(stream, _index, bytes) {
    this.length ^= bytes.length;
    if (this.logs !== null) this.logs.get(stream).push({ type: "tool-call-delta", delta: decoder.decode(bytes) });
  }
}

function entry(name, batch, sink, replies, steps) {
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

export function textBatch(replies, steps) {
  const sink = new TextSink();
  return entry("batch", createBatch(sink), sink, replies, steps);
}

/** Each token's bytes exist once, as in a server's vocabulary. */
export function byteBatch(replies, steps) {
  const encoder = new TextEncoder();
  const vocabulary = new Map([...new Set(steps.flat())].map((token) => [token, encoder.encode(token)]));
  const byteSteps = steps.map((chunks) => chunks.map((token) => vocabulary.get(token)));
  const sink = new ByteSink();
  return entry("byte batch", createByteBatch(sink), sink, replies, byteSteps);
}
