/** The moves that end a bare value. */
import { Action, On, When } from "../../../assembly/abi/edges.js";
import { type Move, markers, move, type State, type Traits } from "./states.js";

export const endsValue = (texts: readonly string[], to: State, traits?: Traits): Move[] =>
  markers(texts, to, { ...traits, action: Action.EndValue, weak: true });

/** The look ahead after a marker in a value: one of `texts`, or the end of the output, ends the value. */
export const endsAhead = (texts: readonly string[], to: State, traits?: Traits): Move[] => [
  ...endsValue(texts, to, traits),
  move(On.End, "", to, { ...traits, action: Action.EndValue }),
];

export const endsAtCleanStop = (to: State, traits?: Traits): Move =>
  move(On.End, "", to, { ...traits, action: Action.EndValue, when: When.CleanStop });
