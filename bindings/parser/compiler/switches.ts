/** Where each switch of a move goes in an edge's words, and how it fares when moves are merged. */
import { EdgeWord, Effect, Matching, NameRule, ValueRule, WordRule } from "../../../assembly/abi/edges.js";
import type { Switch } from "./states.js";

/** A merged move has a switch if `any` or `all` of its paths do. They must agree on one that must be the `same`. */
type Merging = "any" | "all" | "same";

const TABLE: Readonly<Record<Switch, readonly [word: EdgeWord, bit: number, merging: Merging]>> = {
  sureWhenCut: [EdgeWord.Matching, Matching.SureWhenCut, "any"],
  quotable: [EdgeWord.Matching, Matching.Quotable, "any"],
  onlyWhenCut: [EdgeWord.Matching, Matching.OnlyWhenCut, "all"],
  commits: [EdgeWord.Effects, Effect.Commit, "same"],
  commitsGap: [EdgeWord.Effects, Effect.CommitGap, "any"],
  endsArguments: [EdgeWord.Effects, Effect.EndArguments, "same"],
  endsCall: [EdgeWord.Effects, Effect.EndCall, "same"],
  inHeader: [EdgeWord.Effects, Effect.InHeader, "any"],
  inParameter: [EdgeWord.Effects, Effect.InParameter, "any"],
  inOpener: [EdgeWord.Effects, Effect.InOpener, "any"],
  listed: [EdgeWord.Operand, NameRule.Listed, "all"],
  needsArguments: [EdgeWord.Operand, NameRule.NeedsArguments, "all"],
  awaitsId: [EdgeWord.Operand, NameRule.AwaitsId, "any"],
  wholeAnswer: [EdgeWord.Operand, NameRule.WholeAnswer, "all"],
  entities: [EdgeWord.Operand, WordRule.Entities, "any"],
  mayBeQuoted: [EdgeWord.Operand, WordRule.MayBeQuoted, "any"],
  mayFollowSpaces: [EdgeWord.Operand, WordRule.MayFollowSpaces, "any"],
  preferString: [EdgeWord.Operand, ValueRule.PreferString, "any"],
  typedOnly: [EdgeWord.Operand, ValueRule.TypedOnly, "any"],
  element: [EdgeWord.Operand, ValueRule.Element, "any"],
  unclosed: [EdgeWord.Operand, ValueRule.Unclosed, "any"],
};

export const SWITCHES = /* @__PURE__ */ (() =>
  Object.entries(TABLE).map(([name, [word, bit, merging]]) => ({ name: name as Switch, word, bit, merging })))();
