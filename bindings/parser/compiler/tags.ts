/** The markup that is one marker in text: reasoning tags, ends of turn, wrappers and ignored markers. */
import { Action, When } from "../../../assembly/abi/edges.js";
import { spellings } from "../../format/patterns.js";
import type { Format, Marker } from "../../format/types.js";
import { markers, type State, type Traits } from "./states.js";

export function addTags(prose: State, { reasoning = [], endOfTurn = [], wrappers = [], ignore = [] }: Format): void {
  const add = (marker: Marker, action: Action, when: When, field: string, traits?: Traits) =>
    prose.add(markers(spellings(marker), prose, { ...traits, action, when, field, commits: true }));
  const textStart = When.InText | When.SegmentStart;
  const quotable = { quotable: true };
  reasoning.forEach(({ open, close, anywhere }, at) => {
    const field = `reasoning[${at}]`;
    add(open, Action.OpenReasoning, When.ReasoningTags | When.SegmentStart, `${field}.open`);
    if (anywhere) add(open, Action.OpenReasoning, When.ReasoningTags | When.InText, `${field}.open`, quotable);
    for (const when of [When.InReasoning, When.SegmentStart, When.OwesCloser])
      add(close, Action.CloseReasoning, When.ReasoningTags | when, `${field}.close`, quotable);
  });
  add({ oneOf: endOfTurn }, Action.EndTurn, When.Always, "endOfTurn", quotable);
  wrappers.forEach(({ open, close }, at) => {
    add(open, Action.OpenWrapper, textStart, `wrappers[${at}].open`);
    add(close, Action.CloseWrapper, When.InText | When.InWrapper, `wrappers[${at}].close`);
  });
  const places = {
    anywhere: When.Always,
    cut: When.Always,
    segment: textStart,
    output: When.InText | When.OutputStart,
  };
  ignore.forEach(({ marker, where = "anywhere", startsAnswer }, at) => {
    const action = startsAnswer ? Action.TextMessage : Action.None;
    add(marker, action, places[where], `ignore[${at}].marker`, { onlyWhenCut: where === "cut" });
  });
}
