// Checks that no input character is lost or sent twice. The checked build logs what became of each span: it came out as
// text, reasoning or a call's raw rest, or it was consumed, and as what. Those spans must tile the input, those that
// came out must be the result, and markup.mjs checks each that was consumed.
import assert from "node:assert/strict";
import { checkConsumed, factsOf } from "./markup.mjs";

const OUTCOMES = ["Text", "Reasoning", "DroppedText", "Prefill", "Raw", "Consumed"];
const TYPES = { Text: "text", Reasoning: "reasoning" };
/** Entries whose neighbouring spans are parts of one thing. */
const RUNS = [
  "Whitespace",
  "Name",
  "Id",
  "MemberKey",
  "SkippedMember",
  "Key",
  "Escaped",
  "Verbatim",
  "Scalar",
  "Punctuation",
];

/** For each position, the last entry that says what it is. */
function labelsOf(log, length) {
  const labels = Array(length);
  for (const each of log)
    if (!OUTCOMES.includes(each.entry) && each.entry !== "CallEnd")
      labels.fill(each.entry === "Reread" ? undefined : each, each.from, each.to);
  return labels;
}

/** The log, call by call: the prose before each call, the spans consumed up to its end, and its raw rest. */
function turnsOf(input, log, prefillLength, options) {
  const labels = labelsOf(log, input.length);
  const newTurn = () => ({ prose: [], consumed: [], raw: "" });
  const turns = [newTurn()];
  let settled = 0;
  for (const { entry, from, to } of log) {
    if (entry === "CallEnd") turns.push(newTurn());
    if (!OUTCOMES.includes(entry)) continue;
    assert.equal(from, settled, `the input from ${settled} to ${from} is not accounted for`);
    settled = to;
    const turn = turns.at(-1);
    if (entry === "Raw") turn.raw += input.slice(from, to);
    else if (entry === "DroppedText")
      assert.ok(options.textAfterCalls === "drop" && turns.length > 1, "text was dropped");
    else if (entry === "Prefill") assert.ok(to <= prefillLength, "text after the prefill was dropped");
    else if (entry !== "Consumed") turn.prose.push({ type: TYPES[entry], from, to });
    else for (let at = from; at < to; at++) addConsumed(turn.consumed, labels[at], input, at);
  }
  assert.equal(settled, input.length, `the input from ${settled} on is not accounted for`);
  return turns;
}

function addConsumed(spans, label, input, at) {
  const last = spans.at(-1);
  const continues =
    last?.to === at && (last.label === label || (last.entry === label?.entry && RUNS.includes(last.entry)));
  if (!continues) spans.push({ label, entry: label?.entry, from: at, text: "" });
  Object.assign(spans.at(-1), { to: at + 1, text: spans.at(-1).text + input[at], endsInput: at + 1 === input.length });
}

/** Whitespace is dropped only between markup, and as the line breaks that follow a marker. */
function checkWhitespace({ prose, consumed }, input, facts, mayFollowTextCall) {
  for (const { entry, text, from, to } of consumed) {
    if (entry !== "Whitespace") continue;
    // In a section, the whitespace before an opener is markup, even if that opener then comes out as text.
    const opensNoCall = ["{", ...facts.markers].some((marker) => marker !== "" && input.startsWith(marker, to));
    const touches = prose.some(
      (span) => (span.to === from && !mayFollowTextCall) || (span.from === to && /[ \t]/.test(text) && !opensNoCall),
    );
    assert.ok(!touches, `whitespace at ${from} was dropped from text`);
  }
}

/** Takes the segments that `prose` makes off the front of `segments`. */
function checkProse(prose, segments, input, facts) {
  for (let at = 0; at < prose.length; ) {
    const { type } = prose[at];
    const segment = segments.shift();
    assert.equal(segment?.type, type, `${type} was lost`);
    let read = 0;
    for (const first = at; prose[at]?.type === type; at++) {
      const text = input.slice(prose[at].from, prose[at].to);
      // A line break keeps two messages apart, unless whitespace already does.
      const mayJoin =
        facts.hasMessages &&
        (at === first ? prose[at].from > 0 && !segment.text.startsWith(text) : prose[at - 1].to < prose[at].from);
      if (mayJoin && segment.text[read] === "\n" && /^[^ \t\r\n]{2}$/.test((segment.text[read - 1] ?? "-") + text[0]))
        read++;
      if (!segment.text.startsWith(text, read))
        assert.fail(`${JSON.stringify(text)} is not in ${JSON.stringify(segment.text)}`);
      read += text.length;
    }
    if (read !== segment.text.length) assert.fail(`${JSON.stringify(segment.text)} holds more than was written`);
  }
}

/** `format` is the format object, with any reasoning that an option gives it. */
export function checkAccounting(written, segments, log, format, options) {
  const { prefill = "" } = options;
  const input = (prefill + written).toWellFormed();
  const facts = factsOf(format);
  const turns = turnsOf(input, log, prefill.length, options);
  const rest = [...segments];
  turns.forEach((turn, at) => {
    checkProse(turn.prose, rest, input, facts);
    // A section with a real call in it stays markup around a call that comes out as text.
    checkWhitespace(turn, input, facts, turns.length > 1 && options.unknownTools === "text");
    const call = rest.shift();
    assert.equal(call?.type, at < turns.length - 1 ? "tool-call" : undefined, "a segment was lost or added");
    checkConsumed(turn.consumed, call, input, facts, options);
    if (call?.status === "complete")
      assert.ok(turn.raw === "" || call.repairs?.includes("left-out-member"), "a member was left out in silence");
    else assert.equal(call?.raw ?? "", turn.raw);
  });
}
