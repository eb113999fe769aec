/** The states of each way to write arguments. */
import { Action, Flag, Gap, On, Reads, Syntax, When } from "../../assembly/layout.js";
import { spellings, stringsOf } from "../format/patterns.js";
import type { Body, CallObjectBody, DelimitedBody, ElementsBody, RawBody, TaggedBody } from "../format/types.js";
import type { Closers } from "./closers.js";
import { build } from "./patterns.js";
import { act, amended, type Move, markerMoves, markers, markerTexts, move, otherwise, State } from "./states.js";

const PYTHON = Syntax.Repairs | Syntax.Python | Syntax.NoSlashEscape | Syntax.Keywords;
const BEGINS = { action: Action.BeginLiteral, flags: Flag.Peek };

/** The moves that begin `body`. */
export function beginBody(body: Body, closers: Closers, field: string): Move[] {
  switch (body.type) {
    case "json": {
      const arguments_ = literal(Reads.Arguments, Syntax.Repairs, closers);
      // Weak, so that neither ends a name.
      const others = markers(['"', "null"], arguments_, { ...BEGINS, weak: true });
      return [move(On.Marker, "{", arguments_, { ...BEGINS, field }), ...others];
    }
    case "python":
      return markers(["("], literal(Reads.Arguments, PYTHON, closers), { ...BEGINS, gap: Gap.None, field });
    case "call-object":
      return callObject(body, closers, field);
    case "delimited":
      return delimited(body, closers, field);
    case "tagged":
      return tagged(body, closers, field);
    case "elements":
      return elements(body, closers, field);
    case "raw":
      return raw(body, closers);
  }
}

function literal(reads: Reads, syntax: number, closers: Closers): State {
  const repairsBrackets = syntax !== PYTHON;
  const closed = move(On.Closed, "", closers.afterArguments(repairsBrackets), {
    flags: Flag.EndArguments | Flag.Commit,
  });
  return new State([closed, move(On.Unclosed, "", closers.unclosed(repairsBrackets))], reads, syntax);
}

function callObject(body: CallObjectBody, closers: Closers, field: string): Move[] {
  const object = literal(Reads.CallObject, Syntax.Repairs, closers);
  const { nameKeys = ["name"], argumentKeys = ["arguments", "parameters"], idKeys = [] } = body;
  const members = (keys: readonly string[], action: Action) =>
    object.add(keys.map((key) => move(On.Word, key, object, { action, field })));
  object.add([move(On.Malformed, "", closers.rest)]);
  if (body.nameIsKey) object.add([move(On.Else, "", object, { action: Action.AskName })]);
  else {
    members(nameKeys, Action.KeepName);
    members(argumentKeys, Action.ArgumentsMember);
  }
  members(idKeys, Action.NoteId);
  return markers(["{"], object, { ...BEGINS, flags: Flag.Peek | (idKeys.length ? Flag.AwaitsId : 0), field });
}

const endsValue = (texts: readonly string[], to: State, flags = 0): Move[] =>
  markers(texts, to, { action: Action.EndValue, flags, weak: true });

/** The look ahead after a marker in a value: one of `texts`, or the end of the output, ends the value. */
const endsAhead = (texts: readonly string[], to: State, flags = 0): Move[] => [
  ...endsValue(texts, to, flags),
  move(On.End, "", to, { action: Action.EndValue, flags }),
];

const withPrefixes = (prefixes: readonly string[], moves: readonly Move[]): Move[] =>
  prefixes.flatMap((prefix) => markerMoves(moves).map((each) => ({ ...each, text: prefix + each.text })));

const endsAtCleanStop = (to: State, flags = 0): Move =>
  move(On.End, "", to, { action: Action.EndValue, flags, when: When.CleanStop });

function delimited({ quote }: DelimitedBody, closers: Closers, field: string): Move[] {
  const object = literal(Reads.Arguments, PYTHON | Syntax.Delimited, closers);
  const atQuote = new State(markers([quote], object, { flags: Flag.Commit }));
  const unquoted = closers.sequence(["}", ")"], (followers) => endsAhead(followers, object, Flag.Repair));
  const string = new State([...endsValue([quote], atQuote), ...unquoted], Reads.Value);
  const bare = new State(
    [
      ...endsValue([quote], atQuote, Flag.PreferString | Flag.Repair),
      ...endsValue([",", "}", "]", ...closers.tokens.flat()], object),
      ...amended(endsValue([")"], object), 0, When.InParens),
      ...endsValue(closers.followers, object, Flag.TypedOnly),
      endsAtCleanStop(object, Flag.TypedOnly),
    ],
    Reads.Value,
  );
  object.add([move(On.DelimitedValue, quote, string), move(On.BareValue, "", bare)]);
  return markers(["{", "("], object, { ...BEGINS, field });
}

function tagged(body: TaggedBody, closers: Closers, field: string): Move[] {
  const context = { field: `${field}.open`, flags: 0, entities: body.entities };
  const close = spellings(body.close);
  const parameters = new State();
  const afterValue = new State(markers(close, parameters, { flags: Flag.Commit }));
  const value = new State([], Reads.Value);

  const openers = markerTexts(build(body.open, parameters, context).moves);
  const closedBefore = (markup: State) =>
    new State(endsAhead([...openers, ...closers.tokens.flat(), ...closers.followers], markup));

  const beginValue = { action: Action.BeginValue, gap: Gap.None };
  const valueStart = (dropsBreak?: boolean) => {
    const state = new State([otherwise(value, 0, Action.BeginValue)]);
    if (dropsBreak) state.add(markers(["\n"], value, beginValue));
    if (body.verbatim) {
      const unwrapped = new State(markers([body.verbatim.close], afterValue));
      const ahead = new State(markers(close, closedBefore(unwrapped)));
      const verbatim = new State(markers([body.verbatim.close], ahead), Reads.Value);
      state.add(markers([body.verbatim.open], verbatim, { ...beginValue, flags: Flag.PreferString }));
    }
    return act(Action.BeginParameter, state);
  };
  let afterKey = valueStart(body.padded);
  if (body.valueOpen) {
    const keyClosers = stringsOf(body.open).flatMap((text) => text.split("{key}")[1] || []);
    afterKey = new State([...markers(spellings(body.valueOpen), afterKey), otherwise(valueStart(true), Flag.Repair)]);
    afterKey.add(markers(keyClosers, afterKey, { flags: Flag.Repair, weak: true }));
  }
  const open = amended(build(body.open, afterKey, context).moves, Flag.Parameter);
  parameters.add(open).add(closers.moves(0));
  afterValue.add(amended(parameters.moves, Flag.Repair));

  const closed = closedBefore(afterValue);
  const nextParameter = build(body.open, act(Action.EndValueIfDeclared, afterValue), context).moves;
  value.add(withPrefixes(body.padded ? ["", "\n"] : [""], markers(close, closed, { field: `${field}.close` })));
  // A value that lacks its closer loses one line break.
  value.add(amended(withPrefixes(["", "\n"], nextParameter), 0, When.HasSchema));
  value.add(closers.sequence(["", "\n"], (followers) => endsAhead(followers, afterValue)));
  return open;
}

function elements(body: ElementsBody, closers: Closers, field: string): Move[] {
  const tag = (name: "open" | "close", next: State, flags = 0) =>
    build(body[name], next, { field: `${field}.${name}`, flags }).moves;
  const children = new State();
  const content = new State();
  const leaf = new State([], Reads.Value);
  const open = amended(tag("open", act(Action.OpenElement, content, 0, body.item)), Flag.Parameter);
  const close = tag("close", act(Action.CloseElement, children));
  const ends = amended(closers.moves(0), 0, When.TopLevel);
  children.add([...open, ...close, ...ends]);
  content.add([
    ...open,
    ...markers(markerTexts(close), leaf, { action: Action.BeginValue, flags: Flag.Peek }),
    otherwise(leaf, 0, Action.BeginValue),
  ]);

  const afterLeaf = new State([...tag("close", children, Flag.Commit), ...amended([...open, ...ends], Flag.Repair)]);
  const closed = new State(endsAhead(markerTexts(children.moves), afterLeaf, Flag.Element));
  leaf.add([
    ...tag("close", act(Action.CheckElement, closed)),
    ...tag("open", act(Action.EndValueIfDeclared, afterLeaf, Flag.Element)),
    ...closers.sequence([""], (followers) => endsAhead(followers, afterLeaf, Flag.Element)),
  ]);
  return open;
}

function raw({ key }: RawBody, closers: Closers): Move[] {
  const ended = act(Action.None, closers.afterArguments(false), Flag.EndArguments);
  const ends = [...closers.tokens.flat(), ...closers.around.endOfTurn];
  const value = new State([...endsValue(ends, ended), endsAtCleanStop(ended)], Reads.Value);
  return [otherwise(value, 0, Action.BeginRawValue, key)];
}
