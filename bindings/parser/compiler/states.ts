/**
 * The graph that a format is first turned into: states, and moves between them. It is built backwards, and may offer
 * several moves on one marker, which merge.ts joins. assembly/abi/edges.ts says what each field does in the core.
 */
import { Action, Cursor, Gap, type MemberRole, On, When } from "../../../assembly/abi/edges.js";
import { Reads } from "../../../assembly/abi/graph.js";
import { Repair } from "../../../assembly/abi/outcome.js";
import type { TaggedBody } from "../../format/types.js";

/** How a marker is recognised. */
interface MatchingTraits {
  sureWhenCut?: boolean;
  quotable?: boolean;
  onlyWhenCut?: boolean;
}

/** What a move changes besides its action. */
interface Effects {
  commits?: boolean;
  commitsGap?: boolean;
  endsArguments?: boolean;
  endsCall?: boolean;
  inHeader?: boolean;
  inParameter?: boolean;
  inOpener?: boolean;
}

/** What a name needs before it makes a call. */
export interface NameRules {
  listed?: boolean;
  needsArguments?: boolean;
  awaitsId?: boolean;
  wholeAnswer?: boolean;
}

/** The operands of the actions on words and values. */
interface ValueRules {
  entities?: boolean;
  mayBeQuoted?: boolean;
  mayFollowSpaces?: boolean;
  preferString?: boolean;
  typedOnly?: boolean;
  element?: boolean;
  unclosed?: boolean;
}

export type Switch = keyof (MatchingTraits & Effects & NameRules & ValueRules);

export interface Move extends MatchingTraits, Effects, NameRules, ValueRules {
  on: On;
  text: string;
  to: State;
  gap: Gap;
  when: When;
  cursor: Cursor;
  repairs: Repair;
  action: Action;
  /** For `Action.NoteType`: how the body spells its types. */
  statedTypes?: TaggedBody["statedTypes"];
  /** For a key of a call object. */
  role?: MemberRole;
  /** Its path is joined with others for as long as they agree, and gives way to them where they do not. */
  yields?: boolean;
  /** Gives way to any other move on the same marker. */
  weak: boolean;
  /** The format's field that it comes from, for errors. */
  field: string;
}

export type Traits = Partial<Omit<Move, "on" | "text" | "to">>;

let statesMade = 0;

export class State {
  readonly id = statesMade++;
  /** A body starts here, so a path that matched a whole word shuts the others out. */
  exclusive = false;
  /** The opener may yet hold an id. */
  awaitsId = false;

  constructor(
    public moves: Move[] = [],
    readonly reads = Reads.Markup,
    public variant = 0,
  ) {}

  add(moves: readonly Move[]): this {
    this.moves = this.moves.concat(moves);
    return this;
  }
}

export const move = (on: On, text: string, to: State, traits?: Traits): Move => ({
  on,
  text,
  to,
  gap: Gap.Any,
  when: When.Always,
  cursor: Cursor.Advance,
  repairs: Repair.None,
  action: Action.None,
  weak: false,
  field: "",
  ...traits,
});

export const markers = (texts: readonly string[], to: State, traits?: Traits): Move[] =>
  texts.map((text) => move(On.Marker, text, to, traits));

/** The move that is made when no other fits. It reads nothing. */
export const otherwise = (to: State, traits?: Traits, text = ""): Move =>
  move(On.Else, text, to, { cursor: Cursor.Peek, ...traits });

/** A state that only acts. */
export const act = (action: Action, to: State, traits?: Traits, text = ""): State =>
  new State([otherwise(to, { action, ...traits }, text)]);

/** The same moves with further traits. Conditions and repairs add to those that they have. */
export const amended = (moves: readonly Move[], traits: Traits): Move[] =>
  moves.map((each) => ({
    ...each,
    ...traits,
    when: each.when | (traits.when ?? 0),
    repairs: each.repairs | (traits.repairs ?? 0),
  }));

export const markerMoves = (moves: readonly Move[]): Move[] => moves.filter((each) => each.on === On.Marker);

export const markerTexts = (moves: readonly Move[]): string[] => markerMoves(moves).map((each) => each.text);

/** The moves on markers, once with each prefix before their text. */
export const withPrefixes = (prefixes: readonly string[], moves: readonly Move[]): Move[] =>
  prefixes.flatMap((prefix) => markerMoves(moves).map((each) => ({ ...each, text: prefix + each.text })));
