/** The text, reasoning and calls so far, as cards. A call that has not ended has a card too. */
import type { ToolCallEndEvent } from "toolsift";
import { element } from "./dom.js";
import type { Step } from "./recording.js";

interface Card {
  kind: "text" | "reasoning" | "call";
  body: string;
  call?: { name: string; id: string };
  end?: ToolCallEndEvent;
}

function fold(steps: readonly Step[]): Card[] {
  const cards: Card[] = [];
  for (const { events } of steps) {
    for (const event of events) {
      const last = cards.at(-1);
      if (event.type === "tool-call-start") cards.push({ kind: "call", body: "", call: event });
      else if (event.type === "text" || event.type === "reasoning") {
        if (last?.kind === event.type) last.body += event.text;
        else cards.push({ kind: event.type, body: event.text });
      } else if (last && event.type === "tool-call-delta") last.body += event.delta;
      else if (last && event.type === "tool-call-end") last.end = event;
    }
  }
  return cards;
}

function explanation({ status, repaired, problem }: ToolCallEndEvent): string | undefined {
  if (status === "malformed") return `Do not run this call: ${problem}`;
  if (status === "truncated") return "The output ended inside this call's arguments.";
  return repaired ? "The model made a slip that could mean only one thing, so it was repaired." : undefined;
}

function showCard({ kind, body, call, end }: Card): HTMLElement {
  const badge = (name: string) => element("span", `badge ${name}`, name);
  const note = end && explanation(end);
  return element(
    "article",
    `card ${kind}`,
    element(
      "header",
      "",
      element("h2", "kind", kind),
      call && element("bdi", "name", call.name),
      call && element("bdi", "id", call.id),
      call && element("span", "badges", end?.repaired && badge("repaired"), badge(end?.status ?? "streaming")),
    ),
    element("div", "body", body),
    note && element("p", "note", note),
    end?.raw && element("p", "note", "Left unread: ", element("code", "raw", end.raw)),
  );
}

export function showResult(steps: readonly Step[]): HTMLElement[] {
  return fold(steps).map(showCard);
}
