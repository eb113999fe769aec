/** Builds a conversation's messages, for the three request readers. */
import { tryParse } from "../shared/json.js";
import type { Message, Part, PastCall } from "./conversation.js";

const joined = (before: string, next = "") => (before && next ? `${before}\n${next}` : before || next);

/** Joins the texts that are not empty. */
export const lines = (texts: readonly (string | undefined)[]): string => texts.reduce<string>(joined, "");

/** A message that is still being read. */
type Draft = { -readonly [Field in keyof Message]: Message[Field] } & { calls: PastCall[] };

export function messageOf(role: Message["role"], parts: readonly Part[], at?: number, callId?: string): Draft {
  return {
    role,
    text: lines(parts.map((part) => (typeof part === "string" ? part : part.note))),
    reasoning: "",
    calls: [],
    callId,
    parts: parts.some((part) => typeof part !== "string") ? parts : undefined,
    extra: undefined,
    at,
  };
}

/** Some clients encode the arguments twice. That is undone here, so that limits are checked on what will be parsed. */
export function pastCall(id: string, name: string, json: string): PastCall {
  const inner = /^\s*"/.test(json) ? tryParse(json) : undefined;
  return { id, name, json: typeof inner === "string" && /^\s*\{/.test(inner) ? inner : json };
}

/** Whether the last message is an assistant's that the model could go on from. One with calls awaits their results. */
export function endsInPrefill(messages: readonly Message[]): boolean {
  const last = messages.at(-1);
  return last?.role === "assistant" && last.calls.length === 0;
}

/** The messages of a protocol that sends an assistant's turn in pieces. Templates want one message for a whole turn. */
export class History {
  messages: Message[] = [];
  /** The index in the request of what is being read. */
  at: number | undefined;
  #turn: Draft | undefined;

  add(role: "system" | "user" | "tool", parts: readonly Part[], callId?: string): void {
    this.messages.push(messageOf(role, parts, this.at, callId));
  }

  /** Adds to the assistant's turn that ends the history, or starts one. */
  addToTurn(piece: { text?: string; reasoning?: string; call?: PastCall }): void {
    if (!this.#turn || this.#turn !== this.messages.at(-1)) {
      this.#turn = messageOf("assistant", [], this.at);
      this.messages.push(this.#turn);
    }
    this.#turn.text = joined(this.#turn.text, piece.text);
    this.#turn.reasoning = joined(this.#turn.reasoning, piece.reasoning);
    if (piece.call) this.#turn.calls.push(piece.call);
  }

  addSummary(summary: string): void {
    this.add("user", ["The earlier conversation was replaced by this summary:", summary]);
  }
}
