/**
 * Works on JSON as text, where parsing it would cost too much or lose something. As a JavaScript value, the id
 * `12345678901234567890` loses its last digits, `1.0` its fraction, and the key `"2"` its place.
 */

/** A stretch of a string's inside. With no bound on the repeat, millions of escapes would overflow the stack. */
const INSIDE = /(?:[^"\\]+|\\.?){0,1000}/sy;

/** The place after the quote that closes the string whose inside starts at `from`. */
export function endOfString(json: string, from: number): number {
  let at = from;
  // `indexOf` is the quickest way past text, until escaped quotes turn out to be many.
  for (let tries = 0; tries < 200; tries++) {
    const quote = json.indexOf('"', at);
    if (quote < 0) return json.length;
    if (json[quote - 1] !== "\\") return quote + 1;
    if (json[quote - 2] === "\\") break;
    at = quote + 1;
  }
  while (at < json.length && json[at] !== '"') {
    INSIDE.lastIndex = at;
    INSIDE.test(json);
    at = INSIDE.lastIndex;
  }
  return Math.min(at + 1, json.length);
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
      const string = json.slice(found.index, next.lastIndex);
      result += /\\[u/]/.test(string) ? JSON.stringify(JSON.parse(string)) : string;
    } else if (character === "," || character === ":") result += character + gap;
    from = next.lastIndex;
  }
  return result + json.slice(from);
}

type Path = readonly (string | number)[];

const keyIn = (string: string): string => (string.includes("\\") ? JSON.parse(string) : string.slice(1, -1));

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
      if (last < depth) path[last] ??= keyIn(json.slice(from, at));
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

/** Gives the compact JSON of an object that lies at `path` in a request. */
export type JsonWriter = (value: unknown, path: Path) => string;

/** `source` is the text that the request was parsed from, if there is one. All paths must be of one length. */
export function exactWriter(source: string | undefined): JsonWriter {
  let objects: Map<string, string> | undefined;
  return (value, path) => {
    if (source === undefined) return JSON.stringify(value);
    objects ??= objectsAt(source, path.length);
    const text = objects.get(path.join("/"));
    return text === undefined ? JSON.stringify(value) : respaced(text, "");
  };
}
