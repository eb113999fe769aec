import { createBatch, createByteBatch, createParser } from "toolsift";

export const fixedIds = { generateId: ({ index, modelId }) => modelId ?? `id${index}` };

export const bytesOf = (text) => new TextEncoder().encode(text);

export function pieces(input, size) {
  const chunks = [];
  for (let at = 0; at < input.length; at += size) chunks.push(input.slice(at, at + size));
  return chunks;
}

export function eventsOf(chunks, options, reason?) {
  const parser = createParser({ ...fixedIds, ...options });
  return [...chunks.flatMap((chunk) => parser.push(chunk)), ...parser.finish(reason)];
}

/** Folds events into segments, and throws if they break rule 2. */
export function fold(events) {
  const segments = [];
  let calls = 0;
  let open = null;
  const require = (holds, event) => {
    if (!holds) throw new Error(`${JSON.stringify(event)} cannot follow ${JSON.stringify(segments)}`);
  };
  for (const event of events) {
    const { type, index, ...fields } = event;
    const piece = event.text ?? event.delta;
    if (piece !== undefined) require(piece !== "" && piece.isWellFormed(), event);
    if (type === "text" || type === "reasoning") {
      require(!open, event);
      if (segments.at(-1)?.type === type) segments.at(-1).text += piece;
      else segments.push({ type, text: piece });
    } else if (type === "tool-call-start") {
      require(!open && index === calls++, event);
      open = { type: "tool-call", ...fields, arguments: "" };
      segments.push(open);
    } else {
      require(open && index === calls - 1, event);
      if (type === "tool-call-delta") open.arguments += piece;
      else {
        require(["id", "name", "arguments"].every((field) => (event[field] ?? open[field]) === open[field]), event);
        Object.assign(open, fields);
        open = null;
      }
    }
  }
  require(!open, "the end");
  return segments;
}

export const segmentsOf = (chunks, options, reason?) => fold(eventsOf(chunks, options, reason));

/** A batch whose sink gathers each stream's events. */
export function recordingBatch(inBytes = false, onEvent = (_stream, _event) => {}) {
  const events = [];
  const read = (piece) => (inBytes ? new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(piece) : piece);
  const add = (stream, event) => {
    events[stream] ??= [];
    events[stream].push(event);
    onEvent(stream, event);
  };
  const batch = (inBytes ? createByteBatch : createBatch)({
    text: (stream, text) => add(stream, { type: "text", text: read(text) }),
    reasoning: (stream, text) => add(stream, { type: "reasoning", text: read(text) }),
    toolCallStart: (stream, index, id, name) => add(stream, { type: "tool-call-start", index, id, name }),
    toolCallDelta: (stream, index, delta) => add(stream, { type: "tool-call-delta", index, delta: read(delta) }),
    toolCallEnd: (stream, index, outcome) => add(stream, { type: "tool-call-end", index, ...outcome }),
  });
  return { batch, events };
}
