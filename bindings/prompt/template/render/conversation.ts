/** A conversation as `render` works on it: checked, and the same whichever way a client spelt it. */
import type { JsonObject } from "../../../shared/json.js";
import type { Warning } from "../../../shared/warnings.js";

export interface Call {
  readonly id: string;
  readonly name: string;
  readonly arguments: JsonObject;
  /** The arguments as the client wrote them, for a template that takes text. */
  readonly json: string;
}

export interface Message {
  readonly role: "system" | "user" | "assistant" | "tool";
  readonly text: string;
  readonly reasoning: string;
  readonly calls: readonly Call[];
  /** For a tool's result: the call that it answers, if the conversation holds it. */
  readonly answers?: Call | undefined;
  /** The fields that are the template's own business, such as `name`. */
  readonly extra?: JsonObject;
  /** Its index in the request, for error messages. */
  readonly at?: number;
}

/** A function's definition, without Chat's wrapper. */
export type Tool = JsonObject & { readonly name: string };

export interface Conversation {
  readonly messages: readonly Message[];
  readonly tools: readonly Tool[];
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
  return messages.map((each) => ({
    ...each,
    calls: each.calls.map((old) => {
      const next = change(old, changed.size);
      changed.set(old, next);
      return next;
    }),
    answers: changed.get(each.answers),
  }));
}
