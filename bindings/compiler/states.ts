/** The graph that a format is first turned into. It is built backwards, and may offer several moves on one token. */
import { Action, Flag, Gap, On, Reads, When } from "../../assembly/layout.js";

export interface Move {
  on: On;
  text: string;
  to: State;
  gap: Gap;
  when: number;
  action: Action;
  flags: number;
  /** Gives way to any other move on the same token. */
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

export function move(on: On, text: string, to: State, traits: Traits = {}): Move {
  const { gap = Gap.Any, when = When.Always, action = Action.None, flags = 0, weak = false, field = "" } = traits;
  return { on, text, to, gap, when, action, flags, weak, field };
}

export const markers = (texts: readonly string[], to: State, traits?: Traits): Move[] =>
  texts.map((text) => move(On.Marker, text, to, traits));

/** The move that is made when no other fits. It reads nothing. */
export const otherwise = (to: State, flags = 0, action = Action.None, text = ""): Move =>
  move(On.Else, text, to, { action, flags: flags & Flag.Unread ? flags : flags | Flag.Peek });

/** A state that only acts. */
export const act = (action: Action, to: State, flags = 0, text = ""): State =>
  new State([otherwise(to, flags, action, text)]);

/** The same moves, with more flags and conditions. */
export const amended = (moves: readonly Move[], flags: number, when = When.Always): Move[] =>
  moves.map((each) => ({ ...each, flags: each.flags | flags, when: each.when | when }));

export const markerMoves = (moves: readonly Move[]): Move[] => moves.filter((each) => each.on === On.Marker);

export const markerTexts = (moves: readonly Move[]): string[] => markerMoves(moves).map((each) => each.text);
