/** The states of arguments whose values are bare text: between tags, in nested elements, or as one raw value. */
import { Action, Cursor, Gap, On, When } from "../../../assembly/abi/edges.js";
import { Reads } from "../../../assembly/abi/graph.js";
import { Repair } from "../../../assembly/abi/outcome.js";
import { spellings, stringsOf } from "../../format/patterns.js";
import { literalStart } from "../../format/syntax.js";
import type { ElementsBody, Pattern, RawBody, TaggedBody } from "../../format/types.js";
import type { Closers } from "./closers.js";
import { type PairedTags, pairing } from "./pairs.js";
import { build, type Context, firstMarkers, rewindTo } from "./patterns.js";
import {
  act,
  amended,
  type Move,
  markers,
  markerTexts,
  move,
  otherwise,
  State,
  type Traits,
  withPrefixes,
} from "./states.js";
import { endsAhead, endsAtCleanStop, endsValue } from "./value-ends.js";

/** The spellings of a parameter's opener that count only for a key that the tool declares. */
function declaredOpenOf({ declaredOpen, lenientOpen }: TaggedBody, { around }: Closers): Pattern | undefined {
  return around.lenient && lenientOpen
    ? { oneOf: [...(declaredOpen ? [declaredOpen] : []), lenientOpen] }
    : declaredOpen;
}

export function tagged(body: TaggedBody, closers: Closers, field: string): Move[] {
  const context = { field: `${field}.open`, entities: body.entities, statedTypes: body.statedTypes };
  const parameters = new State();
  const afterKey = taggedValue(body, closers, parameters, context);
  const checked = act(Action.RequireDeclared, afterKey, { repairs: Repair.RespeltName });
  const ifDeclared = (pattern: Pattern | undefined) =>
    pattern ? amended(build(pattern, checked, context).moves, { when: When.HasSchema }) : [];
  const own = body.needsSchema ? ifDeclared(body.open) : build(body.open, afterKey, context).moves;
  const open = amended([...own, ...ifDeclared(declaredOpenOf(body, closers))], { inParameter: true });

  // After a stray closing tag, the call may also end as if that had been its closer.
  const { after, reasoningClosers } = closers.around;
  const inCloserPlace = { endsArguments: true, repairs: Repair.MissingCloser };
  const afterStray = new State([
    ...closers.endsOfTurn(inCloserPlace),
    move(On.End, "", after, { ...inCloserPlace, endsCall: true, commits: true, when: When.CleanStop }),
  ]);
  // `<parameter/>` has no key and no value, so dropping it loses nothing.
  const emptyTags = spellings(body.close).flatMap((text) => (/^<\/.*>$/.test(text) ? `<${text.slice(2, -1)}/>` : []));
  const slips = [
    ...markers([...spellings(body.close), ...emptyTags], afterStray, {
      repairs: Repair.StrayTag,
      commits: true,
      weak: true,
    }),
    ...markers(reasoningClosers, closers.rest, { action: Action.FailOnText, cursor: Cursor.Peek, weak: true }),
    ...closers.strayTags(afterStray),
    ...openerForKey(body, closers, afterKey, context),
  ];
  const between = [...open, ...slips, ...closers.moves(0)];
  parameters.add([...between, ...closers.skipIgnored(parameters)]);
  afterStray.add([...between, ...closers.skipIgnored(afterStray)]);
  return [...open, ...slips];
}

/** The moves for a call's opener that stands for a key's, as in `<tool_call>city</arg_key>`. */
function openerForKey(body: TaggedBody, closers: Closers, afterKey: State, context: Context): Move[] {
  const keyCloser = stringsOf(body.open)[0]?.split("{key}")[1];
  // A key ends at `<`. With other markup, the next call's name and first key would be read as one key.
  const usesTags = [keyCloser, ...firstMarkers(body.open)].every((text) => text?.startsWith("<"));
  if (!body.valueOpen || !usesTags || closers.spellings.length === 0) return [];
  const confirmed = new State([otherwise(afterKey, { inParameter: true, repairs: Repair.StrayTag })]);
  const fallback = rewindTo(new State(closers.moves(0)));
  const key = build(`{key}${keyCloser}`, confirmed, { ...context, fallback });
  return markers(closers.around.openers, key, { weak: true });
}

/** The tags around a value. One that closes as in XML may have been opened with any attributes, or none. */
export function pairedTags({ open, valueOpen, close }: TaggedBody): PairedTags {
  const closers = spellings(close);
  const own = valueOpen ? spellings(valueOpen) : firstMarkers(open);
  const names = closers.flatMap((text) => /^<\/(.*)>$/.exec(text)?.[1] ?? []);
  if (names.length === 0) return { openers: own, closers };
  const isWhole = (text: string) => text.endsWith(">");
  const texts = [...names.flatMap((name) => [">", "=", " ", "\n"].map((next) => `<${name}${next}`)), ...own];
  return { openers: texts.filter(isWhole), tagStarts: texts.filter((text) => !isWhole(text)), closers };
}

/** The state after a parameter's key, which reads its value and closer, and then goes on as `parameters`. */
function taggedValue(body: TaggedBody, closers: Closers, parameters: State, context: Context): State {
  const close = spellings(body.close);
  const openers = firstMarkers(body.open);
  const followers = [...openers, ...closers.spellings.flat(), ...closers.followers];
  const afterValue = new State(markers(close, parameters, { commits: true }));
  afterValue.add([otherwise(parameters, { repairs: Repair.MissingValueCloser })]);

  const declaredOpen = declaredOpenOf(body, closers);
  const declaredParameter = (markup: State) =>
    declaredOpen
      ? amended(build(declaredOpen, act(Action.EndValueIfDeclared, markup), context).moves, { when: When.HasSchema })
      : [];

  /** The look ahead after a closer, which counts only if more of the call's markup follows. */
  const closedBefore = (markup: State) => {
    const ahead = new State(endsAhead(followers, markup));
    ahead.add(markers(closers.around.ignored, ahead, { weak: true }));
    if (closers.around.lenient) ahead.add(markers(close, ahead, { when: When.Listed | When.MayPair, weak: true }));
    return ahead.add(declaredParameter(markup));
  };

  const tags = pairedTags(body);
  // An opener that holds the closer, as `<parameter>city</parameter>` does, pairs with nothing after it.
  const closesItself = stringsOf(body.open).some((text) => close.some((closer) => text.endsWith(closer)));
  const ownOpeners = closesItself ? [] : [...tags.openers, ...(tags.tagStarts ?? [])];
  const pairOpeners = [...ownOpeners, ...closers.callOpeners, ...closers.around.headerStarts];
  const closed = withPrefixes(
    body.padded ? ["", "\n"] : [""],
    markers(close, closedBefore(afterValue), { field: context.field.replace(/open$/, "close") }),
  );
  const beginPairing = pairing(tags, closed);
  const unclosed = { unclosed: true };
  const nextParameter = build(body.open, act(Action.EndValueIfDeclared, afterValue, unclosed), context).moves;
  // What shows that the value's closer is missing.
  const afterUnclosed = [
    ...beginPairing(closesItself ? [] : markerTexts(nextParameter)),
    ...amended(nextParameter, { when: When.HasSchema }),
    ...closers.sequence((ends) => endsAhead(ends, afterValue, unclosed)),
  ];
  const namedCloser = tags.tagStarts
    ? build("</{key}>", act(Action.RequireOwnKey, new State([...afterUnclosed, ...declaredParameter(afterValue)])), {
        field: context.field,
      }).moves
    : [];
  const value = new State(
    [
      ...closed,
      // A value that lacks its closer loses one line break.
      ...withPrefixes(["", "\n"], [...afterUnclosed, ...amended(namedCloser, { weak: true })]),
      ...beginPairing(pairOpeners),
    ],
    Reads.Value,
  );

  const beginValue = { action: Action.BeginValue, gap: Gap.None };
  const valueStart = (dropsBreak?: boolean) => {
    const state = new State([otherwise(value, { action: Action.BeginValue })]);
    if (dropsBreak) state.add(markers(["\n"], value, beginValue));
    if (body.verbatim) {
      const unwrapped = new State(markers([body.verbatim.close], afterValue));
      const ahead = new State(markers(close, closedBefore(unwrapped)));
      const ends = markers([body.verbatim.close], ahead);
      const verbatim = new State([...ends, ...pairing(tags, ends)(pairOpeners)], Reads.Value);
      state.add(markers([body.verbatim.open], verbatim, { ...beginValue, preferString: true }));
    }
    return act(Action.BeginParameter, state);
  };
  if (!body.valueOpen) return valueStart(body.padded);
  const keyClosers = stringsOf(body.open).flatMap((text) => text.split("{key}")[1] || []);
  const afterKey = new State([
    ...markers(spellings(body.valueOpen), valueStart(body.padded)),
    ...markers(followers, closers.rest, { action: Action.FailWithoutValue, cursor: Cursor.Peek, weak: true }),
    otherwise(valueStart(true), { repairs: Repair.MissingTag }),
  ]);
  return afterKey.add(markers(keyClosers, afterKey, { repairs: Repair.StrayTag, weak: true }));
}

export function elements(body: ElementsBody, closers: Closers, field: string): Move[] {
  const tag = (name: "open" | "close", next: State, traits?: Traits) =>
    build(body[name], next, { field: `${field}.${name}`, traits }).moves;
  const children = new State();
  const content = new State();
  const leaf = new State([], Reads.Value);
  const open = amended(tag("open", act(Action.OpenElement, content, {}, body.item)), { inParameter: true });
  const close = tag("close", act(Action.CloseElement, children));
  const ends = amended(closers.moves(0), { when: When.TopLevel });
  children.add([...open, ...close, ...ends]);
  // A call's wrapper looks like an element, but for the line break after it.
  const writtenCalls = closers.callOpeners.map((text) => (text.endsWith(">") ? `${text}\n` : text));
  content.add([
    ...open,
    ...markers([...markerTexts(close), ...writtenCalls], leaf, { action: Action.BeginValue, cursor: Cursor.Peek }),
    otherwise(leaf, { action: Action.BeginValue }),
  ]);

  const afterLeaf = new State([
    ...tag("close", children, { commits: true }),
    ...amended([...open, ...ends], { repairs: Repair.MissingValueCloser }),
  ]);
  const closed = new State(endsAhead(markerTexts(children.moves), afterLeaf, { element: true }));
  closed.add([otherwise(closers.rest, { action: Action.FailOnText })]);
  const unclosed = { element: true, unclosed: true };
  const ownCloser = tag("close", act(Action.CheckElement, closed));
  const tags = { openers: [literalStart(body.open)], closers: [literalStart(body.close)] };
  leaf.add([
    ...pairing(tags, ownCloser)(closers.callOpeners),
    ...ownCloser,
    ...tag("open", act(Action.EndValueIfDeclared, afterLeaf, unclosed)),
    ...closers.sequence((followers) => endsAhead(followers, afterLeaf, unclosed)),
  ]);
  return open;
}

export function raw({ key }: RawBody, closers: Closers): Move[] {
  const ended = act(Action.None, closers.afterArguments([]), { endsArguments: true });
  const ends = [...closers.spellings.flat(), ...closers.around.endOfTurn];
  const value = new State([...endsValue(ends, ended), endsAtCleanStop(ended)], Reads.Value);
  return [otherwise(value, { action: Action.BeginRawValue }, key)];
}
