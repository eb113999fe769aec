/** Recognises a server's body that was given without its Response, and would otherwise be read as the model's output. */

/** Comments and other fields, then as much of a `data` line as has come. */
const SSE_START = /^\s*(?:(?:event|id|retry)?:[^\n]*\n\s*)*([^\n]*)(\n?)/;
const SSE_FIELDS = ["data:", "event:", "id:", "retry:", ":"];
/** One of these is in the first frame of every known upstream. A model that writes SSE as its answer rarely has one. */
const FRAME_FIELD = /^data: ?\{.*"(choices|response|content|error|type)" *:/;
const MOST_SSE_LENGTH = 2048;

/** How the JSON frames of known upstreams start, without whitespace. */
const JSON_STARTS = ["id", "object", "choices", "model", "response", "index", "content"].map((key) => `{"${key}":`);
/** A model's JSON answer may start alike, so it takes one of these too. */
const JSON_SIGNS = [
  /"object":"(text_completion|chat\.completion(\.chunk)?)"/,
  /"(finish_reason|done_reason|tokens_predicted)":/,
  /"created_at":"[^"]*","(response|message)":/,
  /"done":false\}\{"(model|response)":/,
];
const MOST_JSON_LENGTH = 512;

/**
 * Whether a source that starts with `text` is a body, or `undefined` while more of it is needed to tell. JSON counts
 * only in bytes, since strings come from an engine, whose model may write any JSON.
 */
export function isBareBody(text: string, isBytes: boolean): boolean | undefined {
  return isBytes && text.trimStart().startsWith("{") ? isJsonBody(text) : isSseBody(text);
}

function isSseBody(text: string): boolean | undefined {
  const [, line = "", lineBreak] = SSE_START.exec(text.slice(0, MOST_SSE_LENGTH)) ?? [];
  if (FRAME_FIELD.test(line)) return true;
  const mayBeField = SSE_FIELDS.some((field) => line.startsWith(field) || field.startsWith(line));
  return mayBeField && !lineBreak && text.length < MOST_SSE_LENGTH ? undefined : false;
}

function isJsonBody(text: string): boolean | undefined {
  const compact = text.slice(0, MOST_JSON_LENGTH).replace(/\s/g, "");
  if (!JSON_STARTS.some((start) => compact.startsWith(start) || start.startsWith(compact))) return false;
  if (JSON_SIGNS.some((sign) => sign.test(compact))) return true;
  return text.length < MOST_JSON_LENGTH ? undefined : false;
}
