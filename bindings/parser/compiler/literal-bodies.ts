/** The states of arguments that are one literal: JSON, Python, a call object, or text with delimited strings. */
import { Dialect } from "../../../assembly/abi/dialect.js";
import { Action, Cursor, Gap, MemberRole, On, When } from "../../../assembly/abi/edges.js";
import { Reads } from "../../../assembly/abi/graph.js";
import { Repair } from "../../../assembly/abi/outcome.js";
import { keysOf } from "../../format/syntax.js";
import type { CallObjectBody, DelimitedBody } from "../../format/types.js";
import { CLOSING_BRACKETS, type Closers } from "./closers.js";
import { amended, type Move, markers, move, State, withPrefixes } from "./states.js";
import { endsAhead, endsAtCleanStop, endsValue } from "./value-ends.js";

const JSON_ARGUMENTS = Dialect.Repairs | Dialect.Tuples;
const PYTHON = Dialect.Repairs | Dialect.Python | Dialect.NoSlashEscape | Dialect.Keywords;
const BEGINS = { action: Action.BeginLiteral, cursor: Cursor.Peek };

function literal(reads: Reads, dialect: Dialect, closers: Closers): State {
  const isPython = dialect === PYTHON;
  const state = new State([], reads, dialect);
  const ended = isPython ? closers.afterArguments(CLOSING_BRACKETS, true) : closers.afterArguments(["}", "]"]);
  // A comma may show that the literal closed early. If it does not, `ended` reads that comma again.
  const mayReopen = new State(
    markers([","], state, {
      action: Action.ReopenLiteral,
      gap: closers.gap,
      when: isPython ? When.Always : When.HasSchema,
      weak: true,
    }),
  );
  mayReopen.add(ended.moves.map((each) => (each.to === ended ? { ...each, to: mayReopen } : each)));
  state.add([
    move(On.Closed, "", mayReopen, { endsArguments: true, commits: true }),
    move(On.NoMatch, "", ended),
    move(On.Unclosed, "", closers.unclosed(When.OneBraceOpen | (isPython ? When.Reopened : 0))),
  ]);
  // The markers around the call are never followed from here. The search for a string's end looks for them.
  const { lenient, sectionClosers, endOfTurn } = closers.around;
  if (!lenient) return state;
  return state.add([
    ...markers(closers.spellings.flat(), state, { endsCall: true, endsArguments: true }),
    ...markers([...sectionClosers, ...endOfTurn], state, { endsCall: true, weak: true }),
    ...markers(closers.callOpeners, state, { weak: true }),
  ]);
}

export function json(closers: Closers, field: string): Move[] {
  const state = literal(Reads.Arguments, JSON_ARGUMENTS, closers);
  // Weak, so that neither ends a name.
  return [
    move(On.Marker, "{", state, { ...BEGINS, field }),
    ...markers(['"', "null"], state, { ...BEGINS, weak: true }),
  ];
}

export const python = (closers: Closers, field: string): Move[] =>
  markers(["("], literal(Reads.Arguments, PYTHON, closers), { ...BEGINS, gap: Gap.None, field });

export function callObject(body: CallObjectBody, closers: Closers, field: string): Move[] {
  const object = literal(Reads.CallObject, JSON_ARGUMENTS, closers);
  const keys = keysOf(body);
  const members = (role: MemberRole, texts: readonly string[], weak = false) =>
    object.add(texts.map((key) => move(On.Word, key, object, { role, weak, field })));
  object.add([move(On.Malformed, "", closers.rest)]);
  if (body.nameIsKey) object.add([move(On.Else, "", object, { role: MemberRole.NameAndArguments })]);
  else {
    members(MemberRole.Name, keys.name);
    members(MemberRole.Arguments, keys.arguments);
    members(MemberRole.NameAlias, keys.nameAlias, true);
    members(MemberRole.ArgumentsAlias, keys.argumentsAlias, true);
    members(MemberRole.Label, keys.label, true);
    members(MemberRole.Description, keys.description, true);
  }
  members(MemberRole.Id, keys.id);
  return markers(["{"], object, { ...BEGINS, awaitsId: keys.id.length > 0, field });
}

export function delimited({ quote }: DelimitedBody, closers: Closers, field: string): Move[] {
  const object = literal(Reads.Arguments, PYTHON | Dialect.Delimited, closers);
  const atQuote = new State(markers([quote], object, { commits: true }));
  const unquoted = withPrefixes(
    ["}", ")"],
    closers.sequence((followers) => endsAhead(followers, object, { repairs: Repair.MissingQuote, unclosed: true })),
  );
  const string = new State(
    [...endsValue([quote], atQuote), ...amended(unquoted, { when: When.NoCallInString })],
    Reads.Value,
  );
  string.add(markers(closers.callOpeners, string, { action: Action.NoteCallInString, weak: true }));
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
