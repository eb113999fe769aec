import { createBatch, createByteBatch, createParser } from "toolsift";
import { fold } from "./fold.mjs";
import { recordingSink, takingLists } from "./sink.mjs";

export { fold };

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

export const segmentsOf = (chunks, options, reason?) => fold(eventsOf(chunks, options, reason));

/** A batch whose sink gathers each stream's events. */
export function recordingBatch(inBytes = false, onEvent?) {
  const { sink, events } = recordingSink(onEvent);
  return { batch: inBytes ? takingLists(createByteBatch(sink)) : createBatch(sink), events };
}
