/** Makes checked messages ready for a template: parses past calls' arguments, and ties each result to its call. */
import type { Message as CheckedMessage, PastCall } from "../../../protocols/conversation.js";
import { sizeOf } from "../../../protocols/json-text.js";
import { isObject, tryParse } from "../../../shared/json.js";
import { type Call, call, type Message, type Warn } from "./conversation.js";
import { DEEPEST } from "./data.js";
import type { ExactNumbers } from "./numbers.js";

/** The key under which arguments that are no JSON object are shown to the model. */
const BROKEN_KEY = "invalid_arguments";

/** Clients send a cut or malformed call back as they got it. It must neither break the prompt, nor pass for whole. */
export function withArguments(message: CheckedMessage, numbers: ExactNumbers, warn: Warn): Message {
  const parsed = ({ id, name, json }: PastCall, index: number): Call => {
    const value = json.trim() === "" ? null : tryParse(json);
    if (value === null) return { id, name, arguments: {}, json: "{}" };
    if (isObject(value) && sizeOf(json, { nesting: DEEPEST, values: Infinity }).nesting <= DEEPEST) {
      const exact = numbers.hide(json);
      return { id, name, arguments: exact === json ? value : JSON.parse(exact), json };
    }
    const field = `messages[${message.at}].tool_calls[${index}]`;
    warn({ code: "broken-arguments", message: `${field} has no JSON object as arguments; see "${BROKEN_KEY}"` });
    return call(id, name, { [BROKEN_KEY]: json });
  };
  const { role, text, reasoning, calls, callId, extra, at } = message;
  return { role, text, reasoning, calls: calls.map(parsed), callId, extra, at, answers: undefined };
}

/**
 * Ties each result to a call of the assistant's last message, and puts results in the order of their calls: most
 * templates write no ids, so order is all that the model has.
 */
export function withResultsPaired(messages: readonly Message[]): Message[] {
  const paired: Message[] = [];
  for (let at = 0; at < messages.length; ) {
    const asked = messages[at]?.role === "tool" ? undefined : messages[at++];
    const start = at;
    while (messages[at]?.role === "tool") at++;
    if (asked) paired.push(asked);
    if (at > start) for (const result of answering(asked?.calls ?? [], messages.slice(start, at))) paired.push(result);
  }
  return paired;
}

/** A result with no id answers the first call that is still open. Those that answer none come last. */
function answering(calls: readonly Call[], results: readonly Message[]): Message[] {
  // Each list ends with its first call.
  const byId = new Map<string | undefined, Call[]>([[undefined, [...calls].reverse()]]);
  for (const one of [...calls].reverse()) if (!byId.get(one.id)?.push(one)) byId.set(one.id, [one]);
  const answers = new Map<Call | undefined, Message>();
  const strays = results.filter((result) => {
    const open = byId.get(result.callId || undefined) ?? [];
    while (answers.has(open.at(-1))) open.pop();
    const one = open.pop();
    if (one) answers.set(one, { ...result, answers: one });
    return !one;
  });
  return [...calls.flatMap((one) => answers.get(one) ?? []), ...strays];
}
