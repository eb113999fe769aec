/**
 * Works on JSON as text, where parsing it would cost too much or lose something. As a JavaScript value, the id
 * `12345678901234567890` loses its last digits, `1.0` its fraction, and the key `"2"` its place.
 */

/** The place after the quote that closes a string. A quote after an odd number of backslashes closes nothing. */
function endOfString(json: string, from: number): number {
  for (let quote = json.indexOf('"', from); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}

export interface JsonSize {
  /** Levels of nested objects and lists. */
  nesting: number;
  /** Members of objects and items of lists. */
  values: number;
}

/** Measures a text that need not be valid. It stops as soon as either figure passes `most`. */
export function sizeOf(json: string, most: JsonSize): JsonSize {
  let [depth, nesting, values] = [0, 0, 0];
  for (let at = 0; at < json.length && values <= most.values && nesting <= most.nesting; ) {
    const character = json[at++];
    if (character === '"') at = endOfString(json, at);
    else if (character === ",") values++;
    else if (character === "]" || character === "}") depth = Math.max(depth - 1, 0);
    else if (character === "[" || character === "{") {
      values++;
      nesting = Math.max(nesting, ++depth);
    }
  }
  return { nesting, values };
}

/** Valid JSON on one line, with `gap` after each comma and colon, and no needless escape. Numbers stay as they are. */
export function respaced(json: string, gap: "" | " "): string {
  const next = /["\s,:]/g;
  let [result, from] = ["", 0];
  for (let found = next.exec(json); found; found = next.exec(json)) {
    const [character] = found;
    result += json.slice(from, found.index);
    if (character === '"') {
      next.lastIndex = endOfString(json, next.lastIndex);
      result += JSON.stringify(JSON.parse(json.slice(found.index, next.lastIndex)));
    } else if (character === "," || character === ":") result += character + gap;
    from = next.lastIndex;
  }
  return result + json.slice(from);
}

type Path = readonly (string | number)[];

/** The text of each object that lies `depth` keys deep in valid JSON, by its keys joined with slashes. */
function objectsAt(json: string, depth: number): Map<string, string> {
  const objects = new Map<string, string>();
  /** For each open list its item's index, and for each open object its member's key, once that is read. */
  const path: (string | number | undefined)[] = [];
  let start = 0;
  for (let at = 0; at < json.length; ) {
    const from = at;
    const character = json[at++];
    const last = path.length - 1;
    if (character === '"') {
      at = endOfString(json, at);
      if (last < depth) path[last] ??= JSON.parse(json.slice(from, at));
    } else if (character === ",") {
      const key = path[last];
      path[last] = typeof key === "number" ? key + 1 : undefined;
    } else if (character === "[" || character === "{") {
      if (path.length === depth) start = from;
      path.push(character === "[" ? 0 : undefined);
    } else if (character === "]" || character === "}") {
      path.pop();
      if (path.length === depth && character === "}") objects.set(path.join("/"), json.slice(start, at));
    }
  }
  return objects;
}

/** Whether writing a parsed value again could give other numbers, or another order of keys, than the client wrote. */
function mayDiffer(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value === "number";
  if (Array.isArray(value)) return value.some(mayDiffer);
  return Object.entries(value).some(([key, each]) => /^\d+$/.test(key) || mayDiffer(each));
}

/** Gives the compact JSON of an object that lies at `path` in a request. */
export type JsonWriter = (value: unknown, path: Path) => string;

/** `source` is the text that the request was parsed from, if there is one. All paths must be of one length. */
export function exactWriter(source: string | undefined): JsonWriter {
  let objects: Map<string, string> | undefined;
  return (value, path) => {
    if (source === undefined || !mayDiffer(value)) return JSON.stringify(value);
    objects ??= objectsAt(source, path.length);
    const text = objects.get(path.join("/"));
    return text === undefined ? JSON.stringify(value) : respaced(text, "");
  };
}
