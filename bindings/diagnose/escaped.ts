/** Notices output that was copied from a log, where it stood in a string: with `\n` for a line break, `\"` for a quote. */
import type { ParseResult } from "../shared/events.js";
import { tryParse } from "../shared/json.js";
import type { Finding } from "./findings.js";
import { betterFormats } from "./formats.js";
import { gainedCalls } from "./lost-calls.js";
import { readingOf, readsMore, type Trial } from "./trial.js";

const ESCAPE = /\\(?:u[\da-fA-F]{4}|["'\\/bfnrt])/g;
/** Prose may mention `\n`, but seldom twice in a row or beside a tag. */
const ESCAPED_LAYOUT = />\\n|\\n<|\\n\\n/;

/** The text of a string of JSON or Python, given with or without its quotes. Such a string is on one line. */
function fromString(line: string): string | undefined {
  if (line.includes("\n")) return undefined;
  const content = /^(["'])(.*)\1,?$/s.exec(line)?.[2] ?? line;
  return content.replace(ESCAPE, (sequence) => (sequence === "\\'" ? "'" : JSON.parse(`"${sequence}"`)));
}

/** The last `content`, `text` or `response` in a whole JSON record, which is where servers put the model's output. */
function fromRecord(record: string): string | undefined {
  const found = [...record.matchAll(/"(?:content|text|response)"\s*:\s*("[^"\\]*(?:\\.[^"\\]*)*")/g)].at(-1);
  return found?.[1] && tryParse(record) !== undefined ? JSON.parse(found[1]) : undefined;
}

function findingFor(trial: Trial, current: ParseResult, cause: string): Finding | undefined {
  const { output } = trial;
  const same = readingOf(trial, {});
  const readings = readsMore(same.result, current) ? [same] : betterFormats(trial, current);
  if (!readings[0]) return undefined;
  const message = `${cause} The text that it stands for holds ${gainedCalls(readings[0].result, current)}.`;
  return { code: "escaped-output", message, fixes: readings.map(({ options }) => ({ options, output })) };
}

export function escapedOutput(trial: Trial, current: ParseResult): Finding | undefined {
  const given = trial.output.trim();
  const field = fromRecord(given);
  if (field !== undefined) {
    return findingFor({ ...trial, output: field }, current, "This is a JSON record, with the output in a string.");
  }
  const output = fromString(given);
  if (output === undefined || output === given) return undefined;
  const cause = String.raw`The output seems to be copied from a JSON log, with escapes such as \n and \" left in.`;
  const finding = findingFor({ ...trial, output }, current, cause);
  if (finding || !ESCAPED_LAYOUT.test(current.content + current.reasoning)) return finding;
  return { code: "escaped-output", message: cause, fixes: [{ options: {}, output }] };
}
