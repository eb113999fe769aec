/** The markup that is one marker in text: reasoning tags, ends of turn, wrappers and ignored markers. */
import { Action, When } from "../../../assembly/abi/edges.js";
import { spellings } from "../../format/patterns.js";
import type { Format, Marker } from "../../format/types.js";
import { markers, type State, type Traits } from "./states.js";

/** The one end-of-turn token that is also a closing tag of HTML. */
const STRUCK_OUT = { open: "<s>", close: "</s>" };

export function addTags(prose: State, { reasoning = [], endOfTurn = [], wrappers = [], ignore = [] }: Format): void {
  const add = (marker: Marker, action: Action, when: When, field: string, traits?: Traits) =>
    prose.add(markers(spellings(marker), prose, { ...traits, action, when, field, commits: true }));
  const textStart = When.InText | When.SegmentStart;
  const quotable = { quotable: true };
  reasoning.forEach(({ open, close, anywhere }, at) => {
    const field = `reasoning[${at}]`;
    add(open, Action.OpenReasoning, When.ReasoningTags | When.SegmentStart, `${field}.open`);
    if (anywhere) add(open, Action.OpenReasoning, When.ReasoningTags | When.InText, `${field}.open`, quotable);
    add(open, Action.OpenReasoning, When.StartUnknown, `${field}.open`, { ...quotable, weak: true });
    for (const when of [When.InReasoning, When.SegmentStart, When.OwesCloser])
      add(close, Action.CloseReasoning, When.ReasoningTags | when, `${field}.close`, quotable);
  });
  for (const text of endOfTurn) {
    const isTag = text === STRUCK_OUT.close;
    add(text, Action.EndTurn, isTag ? When.NoTagOpenInText : When.Always, "endOfTurn", quotable);
    if (!isTag) continue;
    add(STRUCK_OUT.open, Action.OpenTagInText, When.Always, "endOfTurn", { ...quotable, weak: true });
    add(text, Action.CloseTagInText, When.Always, "endOfTurn", { weak: true });
  }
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
