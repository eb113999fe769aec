const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const read = (piece, from, to) => (typeof piece === "string" ? piece : decoder.decode(piece.subarray(from, to)));

/** Chunks of bytes as a byte batch takes them: joined, and where each ends. */
export function packed(chunks) {
  let end = 0;
  const ends = chunks.map(({ length }) => {
    end += length;
    return end;
  });
  const bytes = new Uint8Array(end);
  for (const [at, chunk] of chunks.entries()) bytes.set(chunk, ends[at] - chunk.length);
  return [bytes, ends];
}

/** A byte batch that takes its steps as a batch of strings does, with a list of chunks. */
export const takingLists = (batch) => ({
  open: (options) => batch.open(options),
  step: (streams, chunks) => batch.step(streams, ...packed(chunks)),
  finish: (stream, reason) => batch.finish(stream, reason),
  dispose: (stream) => batch.dispose(stream),
});

/** A sink that gathers what it is given as events, by stream. */
export function recordingSink(onEvent = () => {}) {
  const events = [];
  const add = (stream, event) => {
    events[stream] ??= [];
    events[stream].push(event);
    onEvent(stream, event);
  };
  const sink = {
    text: (stream, ...piece) => add(stream, { type: "text", text: read(...piece) }),
    reasoning: (stream, ...piece) => add(stream, { type: "reasoning", text: read(...piece) }),
    toolCallStart: (stream, index, id, name) => add(stream, { type: "tool-call-start", index, id, name }),
    toolCallDelta: (stream, index, ...piece) => add(stream, { type: "tool-call-delta", index, delta: read(...piece) }),
    toolCallEnd: (stream, index, outcome) => add(stream, { type: "tool-call-end", index, ...outcome }),
  };
  return { sink, events };
}
