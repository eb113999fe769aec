/** The states of each way to write arguments. */
import { Dialect } from "../../assembly/abi/dialect.js";
import { Action, Cursor, Gap, On, When } from "../../assembly/abi/edges.js";
import { Reads } from "../../assembly/abi/graph.js";
import { Repair } from "../../assembly/abi/outcome.js";
import { spellings, stringsOf } from "../format/patterns.js";
import type { Body, CallObjectBody, DelimitedBody, ElementsBody, RawBody, TaggedBody } from "../format/types.js";
import type { Closers } from "./closers.js";
import { build } from "./patterns.js";
import {
  act,
  amended,
  type Move,
  markerMoves,
  markers,
  markerTexts,
  move,
  otherwise,
  State,
  type Traits,
} from "./states.js";

const PYTHON = Dialect.Repairs | Dialect.Python | Dialect.NoSlashEscape | Dialect.Keywords;
const BEGINS = { action: Action.BeginLiteral, cursor: Cursor.Peek };

/** The moves that begin `body`. */
export function beginBody(body: Body, closers: Closers, field: string): Move[] {
  switch (body.type) {
    case "json": {
      const arguments_ = literal(Reads.Arguments, Dialect.Repairs, closers);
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

function literal(reads: Reads, dialect: number, closers: Closers): State {
  const repairsBrackets = dialect !== PYTHON;
  const closed = move(On.Closed, "", closers.afterArguments(repairsBrackets), {
    endsArguments: true,
    commits: true,
  });
  return new State([closed, move(On.Unclosed, "", closers.unclosed(repairsBrackets))], reads, dialect);
}

function callObject(body: CallObjectBody, closers: Closers, field: string): Move[] {
  const object = literal(Reads.CallObject, Dialect.Repairs, closers);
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
  return markers(["{"], object, { ...BEGINS, awaitsId: idKeys.length > 0, field });
}

const endsValue = (texts: readonly string[], to: State, traits?: Traits): Move[] =>
  markers(texts, to, { ...traits, action: Action.EndValue, weak: true });

/** The look ahead after a marker in a value: one of `texts`, or the end of the output, ends the value. */
const endsAhead = (texts: readonly string[], to: State, traits?: Traits): Move[] => [
  ...endsValue(texts, to, traits),
  move(On.End, "", to, { ...traits, action: Action.EndValue }),
];

const withPrefixes = (prefixes: readonly string[], moves: readonly Move[]): Move[] =>
  prefixes.flatMap((prefix) => markerMoves(moves).map((each) => ({ ...each, text: prefix + each.text })));

const endsAtCleanStop = (to: State, traits?: Traits): Move =>
  move(On.End, "", to, { ...traits, action: Action.EndValue, when: When.CleanStop });

function delimited({ quote }: DelimitedBody, closers: Closers, field: string): Move[] {
  const object = literal(Reads.Arguments, PYTHON | Dialect.Delimited, closers);
  const atQuote = new State(markers([quote], object, { commits: true }));
  const unquoted = closers.sequence(["}", ")"], (followers) =>
    endsAhead(followers, object, { repairs: Repair.MissingQuote }),
  );
  const string = new State([...endsValue([quote], atQuote), ...unquoted], Reads.Value);
  const bare = new State(
    [
      ...endsValue([quote], atQuote, { preferString: true, repairs: Repair.MissingQuote }),
      ...endsValue([",", "}", "]", ...closers.spellings.flat()], object),
      ...amended(endsValue([")"], object), { when: When.InParens }),
      ...endsValue(closers.followers, object, { typedOnly: true }),
      endsAtCleanStop(object, { typedOnly: true }),
    ],
    Reads.Value,
  );
  object.add([move(On.DelimitedValue, quote, string), move(On.BareValue, "", bare)]);
  return markers(["{", "("], object, { ...BEGINS, field });
}

function tagged(body: TaggedBody, closers: Closers, field: string): Move[] {
  const context = { field: `${field}.open`, entities: body.entities, statedTypes: body.statedTypes };
  const close = spellings(body.close);
  const parameters = new State();
  const afterValue = new State(markers(close, parameters, { commits: true }));
  const value = new State([], Reads.Value);

  const openers = markerTexts(build(body.open, parameters, context).moves);
  const closedBefore = (markup: State) =>
    new State(endsAhead([...openers, ...closers.spellings.flat(), ...closers.followers], markup));

  const beginValue = { action: Action.BeginValue, gap: Gap.None };
  const valueStart = (dropsBreak?: boolean) => {
    const state = new State([otherwise(value, { action: Action.BeginValue })]);
    if (dropsBreak) state.add(markers(["\n"], value, beginValue));
    if (body.verbatim) {
      const unwrapped = new State(markers([body.verbatim.close], afterValue));
      const ahead = new State(markers(close, closedBefore(unwrapped)));
      const verbatim = new State(markers([body.verbatim.close], ahead), Reads.Value);
      state.add(markers([body.verbatim.open], verbatim, { ...beginValue, preferString: true }));
    }
    return act(Action.BeginParameter, state);
  };
  let afterKey = valueStart(body.padded);
  if (body.valueOpen) {
    const keyClosers = stringsOf(body.open).flatMap((text) => text.split("{key}")[1] || []);
    afterKey = new State([
      ...markers(spellings(body.valueOpen), afterKey),
      otherwise(valueStart(true), { repairs: Repair.MissingTag }),
    ]);
    afterKey.add(markers(keyClosers, afterKey, { repairs: Repair.StrayTag, weak: true }));
  }
  const open = amended(build(body.open, afterKey, context).moves, { inParameter: true });
  parameters.add(open).add(closers.moves(0));
  afterValue.add(amended(parameters.moves, { repairs: Repair.MissingValueCloser }));

  const closed = closedBefore(afterValue);
  const nextParameter = build(body.open, act(Action.EndValueIfDeclared, afterValue), context).moves;
  value.add(withPrefixes(body.padded ? ["", "\n"] : [""], markers(close, closed, { field: `${field}.close` })));
  // A value that lacks its closer loses one line break.
  value.add(amended(withPrefixes(["", "\n"], nextParameter), { when: When.HasSchema }));
  value.add(closers.sequence(["", "\n"], (followers) => endsAhead(followers, afterValue)));
  return open;
}

function elements(body: ElementsBody, closers: Closers, field: string): Move[] {
  const tag = (name: "open" | "close", next: State, traits?: Traits) =>
    build(body[name], next, { field: `${field}.${name}`, traits }).moves;
  const children = new State();
  const content = new State();
  const leaf = new State([], Reads.Value);
  const open = amended(tag("open", act(Action.OpenElement, content, {}, body.item)), { inParameter: true });
  const close = tag("close", act(Action.CloseElement, children));
  const ends = amended(closers.moves(0), { when: When.TopLevel });
  children.add([...open, ...close, ...ends]);
  content.add([
    ...open,
    ...markers(markerTexts(close), leaf, { action: Action.BeginValue, cursor: Cursor.Peek }),
    otherwise(leaf, { action: Action.BeginValue }),
  ]);

  const afterLeaf = new State([
    ...tag("close", children, { commits: true }),
    ...amended([...open, ...ends], { repairs: Repair.MissingValueCloser }),
  ]);
  const closed = new State(endsAhead(markerTexts(children.moves), afterLeaf, { element: true }));
  leaf.add([
    ...tag("close", act(Action.CheckElement, closed)),
    ...tag("open", act(Action.EndValueIfDeclared, afterLeaf, { element: true })),
    ...closers.sequence([""], (followers) => endsAhead(followers, afterLeaf, { element: true })),
  ]);
  return open;
}

function raw({ key }: RawBody, closers: Closers): Move[] {
  const ended = act(Action.None, closers.afterArguments(false), { endsArguments: true });
  const ends = [...closers.spellings.flat(), ...closers.around.endOfTurn];
  const value = new State([...endsValue(ends, ended), endsAtCleanStop(ended)], Reads.Value);
  return [otherwise(value, { action: Action.BeginRawValue }, key)];
}
