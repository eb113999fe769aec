/** The state of text and reasoning, from which every other is reached. */
import { Action, Cursor, On, When } from "../../../assembly/abi/edges.js";
import { Reads, Trait } from "../../../assembly/abi/graph.js";
import { Repair } from "../../../assembly/abi/outcome.js";
import { formatError } from "../../format/format-error.js";
import { spellings } from "../../format/patterns.js";
import { type Form, formsOf, isBracket, isSection, isUnmarked } from "../../format/syntax.js";
import type { Format, Pattern } from "../../format/types.js";
import { buildCall, type Entry, HEADER, openersOf, type Scope } from "./calls.js";
import { build, firstMarkers } from "./patterns.js";
import { AT_OPENING, PLACES } from "./places.js";
import { buildSection, emptyWrapper } from "./sections.js";
import { act, amended, type Move, markers, markerTexts, move, State } from "./states.js";
import { strayClosers } from "./stray-closers.js";
import { addTags } from "./tags.js";

/** The options that need a graph of their own. All others only set conditions. */
export interface Variant {
  withCalls: boolean;
  lenient: boolean;
}

const HOLDS = { text: Action.TextMessage, reasoning: Action.ReasoningMessage, calls: Action.CallMessage };
const FENCE_STARTS = { anywhere: When.Always, segment: When.SegmentStart, line: When.LineStart };
const ANSWER_START = When.AnswerStart | When.SegmentStart | When.InText;

export function buildProse(strict: Format, { withCalls, lenient }: Variant): State {
  const format = lenient ? withLenientTags(strict) : strict;
  const prose = new State([], Reads.Prose);
  addTags(prose, format);

  const headers: Move[] = [];
  const addHeader = (pattern: Pattern, action: Action, field: string) => {
    const end = act(action, prose, { commits: true, field });
    headers.push(...build(pattern, end, { field, traits: HEADER }).moves);
  };
  const { messages } = format;
  messages?.headers.forEach(({ header, holds }, at) => {
    addHeader(header, HOLDS[holds], `messages.headers[${at}].header`);
  });

  const scope = { ...scopeOf(format), prose, lenient };
  formsOf(format, lenient).forEach((form, at) => {
    const field = `calls[${at}]`;
    if (withCalls) (form.where === "header" ? headers : prose.moves).push(...openForm(form, scope, field));
    else if (form.where === "header") addHeader(form.open ?? [], Action.TextMessage, `${field}.open`);
  });
  if (withCalls) prose.add(answerFence(scope));
  if (lenient) prose.add(strayClosers(strict, withCalls, scope));

  if (messages) {
    const header = new State(headers);
    const start = markers(spellings(messages.start), header, { ...HEADER, field: "messages.start" });
    header.add(start);
    prose.add([...start, ...amended(headers, { when: When.HeaderStart })]).variant |= Trait.Messages;
    const late = headers.filter(({ text }) => spellings(messages.lateStart).includes(text));
    prose.add([
      ...amended(late, { when: When.OutsideMessage, quotable: true }),
      ...markers(spellings(messages.filler), new State([...start, ...late]), { when: When.HeaderStart }),
    ]);
  }
  return watchLines(prose);
}

const withLenientTags = ({ reasoning = [], ignore = [], ...format }: Format): Format => ({
  ...format,
  reasoning: [...reasoning, ...(format.lenient?.reasoning ?? [])],
  ignore: [...ignore, ...(format.lenient?.ignore ?? [])],
});

function scopeOf({
  calls = [],
  endOfTurn = [],
  ignore = [],
  messages,
  reasoning = [],
}: Format): Omit<Scope, "prose" | "lenient"> {
  const anywhere = calls.filter(({ where = "anywhere" }) => where === "anywhere").flatMap(openersOf);
  const ignored = (startsAnswer: boolean) =>
    ignore.flatMap((each) =>
      (each.where ?? "anywhere") === "anywhere" && !each.startsAnswer === !startsAnswer ? spellings(each.marker) : [],
    );
  // A header may also start with a word, such as `to=`, but only a tag is sure to be one.
  const headerTags = messages?.headers
    .flatMap(({ header }) => firstMarkers(header))
    .filter((text) => text.startsWith("<"));
  return {
    endOfTurn: [...endOfTurn, ...ignored(true)],
    headerStarts: [...new Set([...spellings(messages?.start), ...(headerTags ?? [])])],
    ignored: ignored(false),
    // Between a call's markers, whitespace is passed over before a marker is looked for.
    openers: [...new Set(anywhere.map((text) => text.trimStart()))].filter((text) => text !== "" && !isBracket(text)),
    reasoningClosers: reasoning.flatMap(({ close }) => spellings(close)),
  };
}

/** The moves that open a form of call, from prose or from a header. */
function openForm(form: Form, scope: Scope, field: string): Move[] {
  const { where = "anywhere", lenient } = form;
  const unmarked = isUnmarked(where);
  const repairs = !lenient ? Repair.None : unmarked ? Repair.UnmarkedCall : Repair.MissingWrapper;
  const wholeAnswer = lenient && !scope.lenient;
  const entry: Entry = {
    rules: { listed: unmarked || lenient || form.needsTools, needsArguments: unmarked, wholeAnswer, repairs },
    inHeader: where === "header",
  };
  const { outer, inner } = isSection(form)
    ? buildSection(form, entry, scope, field)
    : buildCall(form, entry, scope, field);
  const tools = form.needsTools || lenient ? When.Tools : When.Always;
  const when = PLACES[where] | tools | (wholeAnswer ? ANSWER_START : FENCE_STARTS[form.fenceStarts ?? "anywhere"]);
  // Only the outermost opener ends reasoning.
  const moves = [
    ...amended(outer, { when, yields: lenient }),
    ...amended(inner, { when: when | When.InText, yields: lenient }),
  ];
  if (where === "header") return amended(outer, { when });
  if (moves.some((each) => each.on !== On.Marker && !(each.when & AT_OPENING)))
    throw formatError(`${field}.open`, `must start with literal markup where it is ${JSON.stringify(where)}`);

  if (!unmarked && !lenient) moves.push(...amended(emptyWrapper(form, scope.prose), { when }));
  // A reasoning message holds calls only under `callsInReasoning`, and only those that a marker opens.
  const marked = where === "message" ? outer.filter(({ text }) => !isBracket(text)) : [];
  return [...moves, ...amended(marked, { when: When.CallsCount | When.InReasoning | tools })];
}

/** The moves that drop a code fence around an answer that is nothing but calls. */
function answerFence({ prose, openers }: Scope): Move[] {
  if (openers.length === 0) return [];
  const opens = new State(
    markers(openers, prose, { action: Action.OpenAnswerFence, cursor: Cursor.Peek, commits: true }),
  );
  // These are spelled as the lenient forms' are, and with their conditions too, so that the paths are joined.
  const fences = build({ oneOf: ["```", "```json", "```tool_call", "```{skip}", "~~~", "~~~{skip}"] }, opens, {
    field: "",
  }).moves;
  return [
    ...[When.Always, When.Tools].flatMap((tools) =>
      amended(fences, { when: When.FenceCallsCount | When.LineStart | ANSWER_START | tools, yields: true }),
    ),
    ...markers(["```", "````", "~~~"], prose, {
      action: Action.CloseAnswerFence,
      when: When.InAnswerFence | When.SegmentStart,
      commits: true,
    }),
  ];
}

/** If a call may start a line, adds a state whose markers begin as such a call does. A word may begin with anything. */
function watchLines(prose: State): State {
  const calls = prose.moves.filter(
    ({ when }) => when & (When.BareCallsCount | When.LineStart) && !(when & When.SegmentStart),
  );
  if (calls.length === 0) return prose;
  prose.variant |= Trait.LineCalls;
  const starts = calls.some(({ on }) => on !== On.Marker) ? [] : markers(markerTexts(calls), prose);
  return prose.add([move(On.LineStart, "", new State(starts))]);
}
