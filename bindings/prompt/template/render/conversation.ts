/** A conversation as `render` works on it: the checked messages, with arguments parsed and results tied to calls. */
import type { Message as CheckedMessage, PastCall } from "../../../protocols/conversation.js";
import type { JsonObject } from "../../../shared/json.js";
import type { Warning } from "../../../shared/warnings.js";

export interface Call extends PastCall {
  readonly arguments: JsonObject;
}

export interface Message extends CheckedMessage {
  readonly calls: readonly Call[];
  /** For a tool's result: the call that it answers, if the conversation has it. */
  readonly answers?: Call | undefined;
}

/** A function's definition, without Chat's wrapper. */
export type Tool = JsonObject & { readonly name: string };

export interface Conversation {
  readonly messages: readonly Message[];
  readonly tools: readonly Tool[];
}

/** A request for a prompt, from the gateway or from `render`. */
export interface CheckedRequest {
  readonly messages: readonly CheckedMessage[];
  readonly tools: readonly Tool[];
  readonly variables: JsonObject;
  /** The last message is left open. */
  readonly continues: boolean;
  readonly escapes: boolean;
}

export type TemplateWarningCode =
  "broken-arguments" | "control-token" | "missing-token" | "reasoning-left-out" | "tools-as-text";

export type Warn = (warning: Warning<TemplateWarningCode>) => void;

export const message = (role: Message["role"], text: string): Message => ({ role, text, reasoning: "", calls: [] });

export const call = (id: string, name: string, values: JsonObject): Call => ({
  id,
  name,
  arguments: values,
  json: spacedJson(values),
});

/** JSON on one line as Python writes it, which is how models have seen it: `{"a": [1, 2]}`. */
export const spacedJson = (value: unknown): string =>
  JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");

/** Changes each call, and keeps each result tied to its call. */
export function mapCalls(messages: readonly Message[], change: (call: Call, index: number) => Call): Message[] {
  const changed = new Map<Call | undefined, Call>();
  const changeOne = (old: Call) => {
    const next = change(old, changed.size);
    changed.set(old, next);
    return next;
  };
  return messages.map((each) => {
    if (each.calls.length > 0) return { ...each, calls: each.calls.map(changeOne) };
    return each.answers ? { ...each, answers: changed.get(each.answers) } : each;
  });
}
