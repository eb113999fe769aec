/** The state of text and reasoning, from which every other is reached. */
import { Action, On, When } from "../../assembly/abi/edges.js";
import { Reads, Trait } from "../../assembly/abi/graph.js";
import { formatError } from "../format/format-error.js";
import { spellings } from "../format/patterns.js";
import type { Format, Marker, Pattern, Place } from "../format/types.js";
import { BARE, buildCall, buildSection, HEADER, openersOf, type Scope } from "./calls.js";
import { isBracket } from "./closers.js";
import { build } from "./patterns.js";
import { act, amended, type Move, markers, markerTexts, move, State } from "./states.js";

const PLACES: Record<Exclude<Place, "header">, When> = {
  anywhere: When.CallsCount,
  segment: When.CallsCount | When.InText | When.SegmentStart,
  bare: When.BareCallsCount,
  "bare-segment": When.BareCallsCount | When.SegmentStart,
  "bare-output": When.BareCallsCount | When.OutputStart,
  fence: When.FenceCallsCount,
  message: When.InCallMessage,
};

const HOLDS = { text: Action.TextMessage, reasoning: Action.ReasoningMessage, calls: Action.CallMessage };

/** Conditions that never hold in running text. */
export const AT_OPENING = When.SegmentStart | When.OutputStart | When.HeaderStart | When.BareCallsCount;

export function buildProse(format: Format, withCalls: boolean): State {
  const prose = new State([], Reads.Prose);
  addTags(prose, format);

  const headers: Move[] = [];
  const addHeader = (pattern: Pattern, action: Action, field: string) => {
    const end = act(action, prose, { commits: true });
    for (const each of end.moves) each.field = field;
    headers.push(...build(pattern, end, { field, traits: HEADER }).moves);
  };
  const { messages, calls = [], endOfTurn = [] } = format;
  messages?.headers.forEach(({ header, holds }, at) => {
    addHeader(header, HOLDS[holds], `messages.headers[${at}].header`);
  });

  const anywhere = calls.filter(({ where = "anywhere" }) => where === "anywhere").flatMap(openersOf);
  const ignored = format.ignore?.filter(({ where = "anywhere" }) => where === "anywhere") ?? [];
  const scope: Scope = {
    prose,
    endOfTurn: [...endOfTurn, ...ignored.flatMap(({ marker }) => spellings(marker))],
    // Between a call's markers, whitespace is passed over before a marker is looked for.
    openers: [...new Set([...anywhere, ...spellings(messages?.start)].map((text) => text.trimStart()))].filter(
      (text) => text !== "" && !isBracket(text),
    ),
    reasoningClosers: format.reasoning?.flatMap(({ close }) => spellings(close)) ?? [],
  };
  calls.forEach((call, at) => {
    const field = `calls[${at}]`;
    const { where = "anywhere" } = call;
    if (!withCalls) {
      if (where === "header") addHeader(call.open ?? [], Action.TextMessage, `${field}.open`);
      return;
    }
    const entry = /^bare|fence/.test(where)
      ? BARE
      : { rules: { listed: call.needsTools }, inHeader: where === "header" };
    const { outer, inner } =
      "calls" in call ? buildSection(call, entry, scope, field) : buildCall(call, entry, scope, field);
    const tools = call.needsTools ? When.Tools : When.Always;
    if (where === "header") headers.push(...amended(outer, { when: tools }));
    else {
      // Only the outermost opener ends reasoning.
      const moves = [
        ...amended(outer, { when: PLACES[where] | tools }),
        ...amended(inner, { when: PLACES[where] | tools | When.InText }),
      ];
      if (moves.some(({ on, when }) => on !== On.Marker && !(when & AT_OPENING)))
        throw formatError(`${field}.open`, `must start with literal markup where it is ${JSON.stringify(where)}`);
      prose.add(moves);
      // A reasoning message holds calls only under `callsInReasoning`, and only those that a marker opens.
      const marked = where === "message" ? outer.filter(({ text }) => !isBracket(text)) : [];
      prose.add(amended(marked, { when: When.CallsCount | When.InReasoning | tools }));
    }
    if (where === "bare") prose.variant |= Trait.LineCalls;
    if (where === "fence") prose.variant |= Trait.FenceCalls;
  });

  if (messages) {
    const header = new State(headers);
    const start = markers(spellings(messages.start), header, { ...HEADER, field: "messages.start" });
    header.add(start);
    prose.add([...start, ...amended(headers, { when: When.HeaderStart })]).variant |= Trait.Messages;
  }
  return prose.add([move(On.LineStart, "", lineStart(prose))]);
}

/** A state whose markers begin with what may begin a code fence or a bare call. A word may begin with anything. */
function lineStart(prose: State): State {
  const bare = prose.moves.filter(({ when }) => when & When.BareCallsCount && !(when & When.SegmentStart));
  if (bare.some(({ on }) => on !== On.Marker)) return new State();
  return new State(markers([" ", "`", "~", ...markerTexts(bare)], prose));
}

/** The markup that is one marker. */
function addTags(prose: State, { reasoning = [], endOfTurn = [], wrappers = [], ignore = [] }: Format): void {
  const add = (marker: Marker, action: Action, when: When, field: string, quotable = false) =>
    prose.add(markers(spellings(marker), prose, { action, when, field, quotable, commits: true }));
  const textStart = When.InText | When.SegmentStart;
  reasoning.forEach(({ open, close }, at) => {
    add(open, Action.OpenReasoning, When.ReasoningTags | When.SegmentStart, `reasoning[${at}].open`);
    for (const when of [When.InReasoning, When.SegmentStart])
      add(close, Action.CloseReasoning, When.ReasoningTags | when, `reasoning[${at}].close`, true);
  });
  add({ oneOf: endOfTurn }, Action.EndTurn, When.Always, "endOfTurn", true);
  wrappers.forEach(({ open, close }, at) => {
    add(open, Action.OpenWrapper, textStart, `wrappers[${at}].open`);
    add(close, Action.CloseWrapper, When.InText | When.InWrapper, `wrappers[${at}].close`);
  });
  ignore.forEach(({ marker, where = "anywhere" }, at) => {
    const field = `ignore[${at}].marker`;
    if (where === "anywhere") add(marker, Action.TextMessage, When.Always, field);
    else add(marker, Action.None, where === "segment" ? textStart : When.InText | When.OutputStart, field);
  });
}
