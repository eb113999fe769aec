/** Finds the JSON and the quoted strings in a log or a captured response, whatever stands around them on their lines. */
import { tryParse } from "../shared/json.js";

export type LogEntry = {
  /** Where it starts in the log, and how much of the log it takes. */ at: number;
  length: number;
} & (
  | { kind: "json"; value: unknown /** It follows SSE's `data:`. */; isData: boolean }
  | { kind: "string"; text: string }
  /** SSE's `[DONE]`. */
  | { kind: "done" }
  /** A line that starts as a frame, and is not JSON. */
  | { kind: "broken" }
);

const ESCAPE = /\\(?:u[\da-fA-F]{4}|["'\\/bfnrt])/g;
/** A string of JSON or Python that is a value, so that an apostrophe opens none. */
const STRING = /(?<=^|[\s=:([{,])(?:"([^"\\]*(?:\\.[^"\\]*)*)"|'([^'\\]*(?:\\.[^'\\]*)*)')(?=$|[\s,)\]}])/g;
/** A line; or, as `jq` prints an object, a line that ends in `{`, indented lines, and `}`. */
const ENTRY = /(?:\S[^\r\n]*)?\{(?:\r?\n[ \t][^\r\n]*)+\r?\n\}|[^\r\n]+/g;

/** The text that the inside of a string of JSON or Python stands for. */
export const unescaped = (content: string): string =>
  content.replace(ESCAPE, (sequence) => (sequence === "\\'" ? "'" : JSON.parse(`"${sequence}"`)));

function entriesOf(line: string, at: number): LogEntry[] {
  const place = { at, length: line.length };
  if (/\[DONE\]\s*$/.test(line)) return [{ kind: "done", ...place }];
  const start = line.search(/\{\s*"/);
  if (start >= 0) {
    const isData = /(?:^|\s)data:$/.test(line.slice(0, start).trimEnd());
    const value = tryParse(line.slice(start, line.lastIndexOf("}") + 1));
    if (value !== undefined) return [{ kind: "json", value, isData, ...place, at: at + start }];
    if (isData || start === 0) return [{ kind: "broken", ...place }, ...stringsIn(line, at)];
  }
  return stringsIn(line, at);
}

/** A string with no escape reads the same inside a log as outside. */
const stringsIn = (line: string, at: number): LogEntry[] =>
  [...line.matchAll(STRING)].flatMap(({ 0: whole, 1: double, 2: single, index }): LogEntry[] =>
    whole.includes("\\")
      ? [{ kind: "string", text: unescaped(double ?? single ?? ""), at: at + index, length: whole.length }]
      : [],
  );

export function readLog(log: string): LogEntry[] {
  const value = tryParse(log);
  if (typeof value === "object" && value) return [{ kind: "json", value, isData: false, at: 0, length: log.length }];
  return [...log.matchAll(ENTRY)].flatMap(({ 0: line, index }) => entriesOf(line, index));
}
