const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const read = (piece) => (typeof piece === "string" ? piece : decoder.decode(piece));

/** A sink that gathers what it is given as events, by stream. */
export function recordingSink(onEvent = () => {}) {
  const events = [];
  const add = (stream, event) => {
    events[stream] ??= [];
    events[stream].push(event);
    onEvent(stream, event);
  };
  const sink = {
    text: (stream, text) => add(stream, { type: "text", text: read(text) }),
    reasoning: (stream, text) => add(stream, { type: "reasoning", text: read(text) }),
    toolCallStart: (stream, index, id, name) => add(stream, { type: "tool-call-start", index, id, name }),
    toolCallDelta: (stream, index, delta) => add(stream, { type: "tool-call-delta", index, delta: read(delta) }),
    toolCallEnd: (stream, index, outcome) => add(stream, { type: "tool-call-end", index, ...outcome }),
  };
  return { sink, events };
}
