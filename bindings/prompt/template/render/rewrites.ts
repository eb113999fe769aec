/**
 * Rewrites that turn a conversation which a template would refuse, or lose a part of, into one that it takes. None
 * drops anything, and none moves text towards the start: a prompt's head must survive the next turn, for the cache.
 */
import type { CallWriter } from "./call-writer.js";
import { type Conversation, type Message, message, spacedJson } from "./conversation.js";

export type Rewrite = (conversation: Conversation, writeCalls: CallWriter) => Conversation;

/** Adding texts copies nothing, where `join` would copy a run of messages again for each of them. */
const paragraphs = (...texts: string[]) =>
  texts.reduce((all, text) => (all && text ? `${all}\n\n${text}` : all || text));

/** Replaces each message, given the last message of the result so far. */
const eachMessage =
  (replace: (each: Message, previous: Message | undefined, writeCalls: CallWriter) => Message[]): Rewrite =>
  ({ messages, tools }, writeCalls) => {
    const result: Message[] = [];
    for (const each of messages) result.push(...replace(each, result.at(-1), writeCalls));
    return { messages: result, tools };
  };

/** Joins a message to the one before it, where `joins` says so. */
const joinWhere =
  (joins: (each: Message, previous: Message) => boolean): Rewrite =>
  ({ messages, tools }) => {
    const result: Message[] = [];
    for (const each of messages) {
      const previous = result.at(-1);
      if (!previous || !joins(each, previous)) result.push(each);
      else
        result[result.length - 1] = {
          ...previous,
          text: paragraphs(previous.text, each.text),
          reasoning: paragraphs(previous.reasoning, each.reasoning),
          calls: each.calls.length > 0 ? [...previous.calls, ...each.calls] : previous.calls,
        };
    }
    return { messages: result, tools };
  };

/** Replaces each message that has calls, together with the results that follow it. */
const eachRound =
  (replace: (asked: Message, results: Message[], isLast: boolean) => Message[]): Rewrite =>
  ({ messages, tools }) => {
    const result: Message[][] = [];
    for (let at = 0; at < messages.length; ) {
      const each = messages[at++] as Message;
      const start = at;
      while (each.calls.length > 0 && messages[at]?.answers) at++;
      result.push(each.calls.length > 0 ? replace(each, messages.slice(start, at), at === messages.length) : [each]);
    }
    return { messages: result.flat(), tools };
  };

const asUser = ({ text, answers }: Message) => message("user", `Result of ${answers?.name ?? "a tool call"}:\n${text}`);

export const toolsAsText: Rewrite = ({ messages, tools }, writeCalls) => {
  if (tools.length === 0) return { messages, tools };
  const example = { id: "call00000", name: "tool_name", arguments: { key: "value" }, json: '{"key": "value"}' };
  const text = paragraphs(
    "You can call these tools:",
    tools.map(spacedJson).join("\n"),
    "Write a call like this:",
    writeCalls([example]),
  );
  const [first, ...rest] = messages;
  const head = first?.role === "system" ? [{ ...first, text: paragraphs(first.text, text) }, ...rest] : undefined;
  return { messages: head ?? [message("system", text), ...messages], tools: [] };
};

export const joinSystems = joinWhere((each, previous) => each.role === "system" && previous.role === "system");
export const joinUsers = joinWhere((each, previous) => each.role === "user" && previous.role === "user");
export const joinResults = joinWhere((each, previous) => each.role === "tool" && previous.role === "tool");
export const joinAssistants = joinWhere(
  (each, previous) => each.role === "assistant" && previous.role === "assistant" && previous.calls.length === 0,
);

export const lateSystemAsUser = eachMessage((each, previous) =>
  each.role === "system" && previous && previous.role !== "system" ? [{ ...each, role: "user" }] : [each],
);
export const systemAsUser = eachMessage((each) => (each.role === "system" ? [{ ...each, role: "user" }] : [each]));

export const strayResultsAsUser = eachMessage((each) => [each.role === "tool" && !each.answers ? asUser(each) : each]);
export const resultsAsUser = eachMessage((each) => [each.role === "tool" ? asUser(each) : each]);

export const callsAsText = eachMessage((each, _, writeCalls) => [
  each.calls.length > 0 ? { ...each, text: paragraphs(each.text, writeCalls(each.calls)), calls: [] } : each,
]);

/** For a template that writes past calls only while tools are on offer. */
export const callsAsTextWithoutTools: Rewrite = (conversation, writeCalls) =>
  conversation.tools.length > 0 ? conversation : resultsAsUser(callsAsText(conversation, writeCalls), writeCalls);

export const answerEveryCall = eachRound((asked, results, isLast) => {
  if (isLast && results.length === 0) return [asked];
  const answered = new Map(results.map((each) => [each.answers, each]));
  return [asked, ...asked.calls.map((one) => answered.get(one) ?? { ...message("tool", "No result."), answers: one })];
});

export const oneCallATurn = eachRound((asked, results) => {
  const answered = new Map(results.map((each) => [each.answers, [each]]));
  return asked.calls.flatMap((one, at) => [
    { ...(at === 0 ? asked : message("assistant", "")), calls: [one] },
    ...(answered.get(one) ?? []),
  ]);
});

const textFirst = (each: Message) =>
  each.calls.length > 0 && each.text ? [message("assistant", each.text), { ...each, text: "" }] : [each];

export const textBeforeCalls = eachMessage(textFirst);

/** For a template that takes the text beside a call as reasoning, and a text in a turn of its own as the final answer. */
export const textIntoReasoning = eachMessage((each) => [
  each.calls.length > 0 && each.text ? { ...each, text: "", reasoning: paragraphs(each.reasoning, each.text) } : each,
]);

/** For a template that has no place for the text, since it also refuses two assistant's messages in a row. */
export const textIntoResult = eachRound((asked, [first, ...rest]) => {
  if (!first) return textFirst(asked);
  if (!asked.text) return [asked, first, ...rest];
  const text = paragraphs(`(With this call you wrote: ${asked.text})`, first.text);
  return [{ ...asked, text: "" }, { ...first, text }, ...rest];
});

export const assistantAfterResults = eachMessage((each, previous) =>
  each.role === "user" && previous?.role === "tool" ? [message("assistant", ""), each] : [each],
);

export const userIntoResult = joinWhere((each, previous) => each.role === "user" && previous.role === "tool");

export const userFirst: Rewrite = ({ messages, tools }) => {
  const found = messages.findIndex(({ role }) => role !== "system");
  const at = found < 0 ? messages.length : found;
  if (messages[at]?.role === "user") return { messages, tools };
  return { messages: [...messages.slice(0, at), message("user", ""), ...messages.slice(at)], tools };
};

/** The order in which they run: each may leave work for a later one, as `systemAsUser` does for `joinUsers`. */
export const inOrder: readonly Rewrite[] = [
  toolsAsText,
  joinSystems,
  lateSystemAsUser,
  systemAsUser,
  strayResultsAsUser,
  joinAssistants,
  answerEveryCall,
  oneCallATurn,
  textIntoReasoning,
  textBeforeCalls,
  textIntoResult,
  callsAsText,
  callsAsTextWithoutTools,
  resultsAsUser,
  joinResults,
  joinUsers,
  userIntoResult,
  assistantAfterResults,
  userFirst,
];
