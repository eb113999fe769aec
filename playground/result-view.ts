/** The text, reasoning and calls so far, as cards. A call that has not ended has a card too. */
import type { ToolCallEndEvent, ToolCallStartEvent } from "toolsift";
import { repairDescriptions } from "toolsift/diagnose";
import { element } from "./dom.js";
import { showText } from "./long-text.js";
import type { Recording, Step } from "./recording.js";

interface Card {
  kind: "text" | "reasoning" | "call";
  body: string;
  call?: ToolCallStartEvent;
  end?: ToolCallEndEvent;
}

interface DrawnCard {
  card: Card;
  article: HTMLElement;
  body: HTMLElement;
}

/** The cards as they were last drawn, so that a step changes only the card that it adds to. */
const drawn = new WeakMap<Recording, DrawnCard[]>();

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

function notesOn(end: ToolCallEndEvent, { findings }: Recording): HTMLElement[] {
  const { status, repairs = [], problem, problemCode, raw, index } = end;
  const note = (...children: (Node | string)[]) => element("p", "note", ...children);
  return [
    ...(status === "malformed"
      ? [note(element("code", "problem", problemCode), ` Do not run this call: ${problem}.`)]
      : []),
    ...(status === "truncated" ? [note("The output ended inside this call's arguments.")] : []),
    ...(raw ? [note("Left unread: ", showText(element("code", "raw"), raw))] : []),
    ...repairs.map((name) => note(element("code", "repair", name), ` ${repairDescriptions[name]}`)),
    ...findings.filter(({ call }) => call === index).map(({ message }) => note(message)),
  ];
}

function drawCard(card: Card, recording: Recording): DrawnCard {
  const { kind, call, end } = card;
  const badge = (name: string) => element("span", `badge ${name}`, name);
  const body = showText(element("div", "body"), card.body);
  const header = element(
    "header",
    "",
    element("h2", "kind", kind),
    call && element("bdi", "name", call.name),
    call && element("bdi", "id", call.id),
    call && element("span", "badges", end?.repaired && badge("repaired"), badge(end?.status ?? "streaming")),
  );
  return {
    card,
    body,
    article: element("article", `card ${kind}`, header, body, ...(end ? notesOn(end, recording) : [])),
  };
}

export function showResult(recording: Recording, at: number): HTMLElement[] {
  const before = drawn.get(recording) ?? [];
  const cards = fold(recording.steps.slice(0, at)).map((card, index) => {
    const old = before[index];
    if (!old || old.card.end !== card.end) return drawCard(card, recording);
    if (old.card.body.length !== card.body.length) showText(old.body, card.body);
    return { ...old, card };
  });
  drawn.set(recording, cards);
  return cards.map(({ article }) => article);
}
