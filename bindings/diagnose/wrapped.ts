/** Notices that what was given is not raw output, but a captured stream, a server's reply, or a string in a log. */
import type { ParseResult } from "../shared/events.js";
import { type Extract, extractsOf } from "./extract.js";
import type { Finding } from "./findings.js";
import { betterFormats } from "./formats.js";
import { unescaped } from "./logs.js";
import { callsInWords, convincingCalls, formatOf, type Reading, readingOf, resultOf, type Trial } from "./trial.js";

const CAUSES: Readonly<Record<Extract["from"], string>> = {
  stream: "This is a streamed response, with the output in pieces.",
  reply: "This is a server's reply, with the output in a string.",
  record: "This is a JSON record, with the output in a string.",
  string: String.raw`The output seems to be copied from a log, with escapes such as \n and \" left in.`,
};

/** Prose may mention `\n`, but seldom twice in a row or beside a tag. */
const ESCAPED_LAYOUT = />\\n|\\n<|\\n\\n/;
/** Each is parsed in every format. */
const MOST_TRIED = 8;

/** A string's content, copied without its quotes, is on one line. */
function bareString(given: string): Extract[] {
  const output = given.includes("\n") ? given : unescaped(given);
  return output === given ? [] : [{ from: "string", output, at: 0, length: given.length, notes: [] }];
}

/** The readings under which an extract holds a call, the best first. */
function readingsOf(trial: Trial, { output, reason }: Extract): Reading[] {
  const inner = { ...trial, output, reason: reason ?? trial.reason };
  const same = readingOf(inner, {});
  return convincingCalls(same.result).length > 0 ? [same] : betterFormats(inner, same.result);
}

function findingFor({ from, output, reason, notes }: Extract, readings: readonly Reading[], of = 1): Finding {
  const [best] = readings;
  const holds =
    best && `${of > 1 ? `Of ${of} texts with calls, the last` : "Its text"} holds ${callsInWords(best.result)}.`;
  const changes = best ? readings.map(({ options }) => options) : [{}];
  return {
    code: from === "stream" ? "captured-stream" : "escaped-output",
    message: [CAUSES[from], holds, ...notes].filter(Boolean).join(" "),
    fixes: output ? changes.map((options) => ({ options, output, ...(reason && { reason }) })) : [],
  };
}

/** With no quotes around it, only its escapes tell a string's content from raw output that has a backslash. */
function bareStringFinding(trial: Trial, current: ParseResult): Finding | undefined {
  const given = trial.output.trim();
  const [extract] = bareString(given);
  if (!extract) return undefined;
  const readings = readingsOf(trial, extract);
  const completeIn = ({ toolCalls }: ParseResult) => toolCalls.filter(({ status }) => status === "complete").length;
  const gains = readings[0] && (current.toolCalls.length === 0 || completeIn(readings[0].result) > completeIn(current));
  // JSON arguments have escapes of their own, but they stand between quotes that have none.
  const hasBareQuote = given.replace(/\\./g, "").includes('"');
  const looksEscaped = hasBareQuote
    ? ESCAPED_LAYOUT.test(current.content + current.reasoning)
    : ESCAPED_LAYOUT.test(given) || (readings.length > 0 && given.includes('\\"'));
  // A Windows path in such arguments reads better unescaped too.
  const mayBeString = !hasBareQuote || ESCAPED_LAYOUT.test(given);
  return (gains && mayBeString) || looksEscaped ? findingFor(extract, readings) : undefined;
}

export function wrappedOutput(trial: Trial, current: ParseResult): Finding | undefined {
  const given = trial.output;
  const extracts = extractsOf(given, formatOf(trial));
  // JSON that follows a call's opening is that call's arguments, such as a file that it writes.
  const before = extracts.reduce((first, { at }) => Math.min(first, at), given.length);
  const isInCall = extracts.length > 0 && resultOf({ ...trial, output: given.slice(0, before) }).toolCalls.length > 0;
  if (!isInCall) {
    const marked = extracts.filter(({ output }) => /[<[{(]/.test(output)).slice(-MOST_TRIED);
    const withCalls = marked
      .map((extract) => ({ extract, readings: readingsOf(trial, extract) }))
      .filter(({ readings }) => readings.length > 0);
    const last = withCalls.at(-1);
    if (last) return findingFor(last.extract, last.readings, withCalls.length);

    // With no call in it, a capture is told from an answer that quotes one by being most of what was given.
    const replies = extracts.filter(({ from }) => from === "stream" || from === "reply");
    const isCapture = replies.reduce((sum, { length }) => sum + length, 0) > given.length / 2;
    const reply = replies.findLast(({ output, notes }) => output || notes.length > 0);
    if (isCapture && reply) return findingFor(reply, []);
    const tagged = marked.findLast(({ output, length }) => length > given.length / 2 && />\n|\n</.test(output));
    if (tagged && current.toolCalls.length === 0) return findingFor(tagged, []);
  }
  return bareStringFinding(trial, current);
}
