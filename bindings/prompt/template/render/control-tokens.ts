/**
 * Finds the tokens that frame a template's turns, and keeps text from spelling them. A server reads such a token
 * anywhere in a prompt, so a tool's result could otherwise end its own turn and open the user's.
 */
import { isObject } from "../../../shared/json.js";
import type { Variables } from "../jinja/index.js";
import { tagsIn, unique } from "../markers.js";
import { type Conversation, mapCalls, spacedJson, type Warn } from "./conversation.js";
import type { Dialect } from "./dialect.js";
import { MARK, probe } from "./marks.js";

export interface ControlTokens {
  /** Escaped everywhere. */
  readonly turns: readonly string[];
  /** The tags around calls and results. People name these in prompts, so they are escaped only in calls and results. */
  readonly tools: readonly string[];
}

const ROLE = /(system|user|human|assistant|ai|model|tool):?$/i;
/** Such as `]~b]`, but not `###` or `User:`. */
const ODD_TOKEN = /^[^\w\s"'{][^\s"']*\p{L}[^\s"']*[^\w\s"':,.]$/u;
const hasBar = (tag: string) => /[|｜]/.test(tag);
/** Clients send reasoning inside the content, and templates look for these tags there. */
const isReasoningTag = (tag: string) => /think|thought/i.test(tag) && !hasBar(tag);

function tokensIn(markup: string): string[] {
  const tags = tagsIn(markup).filter((tag) => !/\s/.test(tag));
  const words = tags.reduce((rest, tag) => rest.replace(tag, " "), markup).split(/\s+/);
  const odd = words.map((word) => word.replace(ROLE, "")).filter((word) => ODD_TOKEN.test(word));
  return [...tags, ...odd].filter((token) => !MARK.test(token));
}

export function findControlTokens(
  dialect: Dialect,
  literals: readonly string[],
  known: readonly string[],
): ControlTokens {
  /** The markup after the first mark, which leaves out the template's own system text. */
  const tokensOf = (outline: string) => (dialect.attempt(probe(outline)) ?? "").split(MARK).slice(1).flatMap(tokensIn);
  const [head = ""] = (dialect.attempt(probe("system user")) ?? "").split(MARK);
  const spelt = literals.flatMap(tagsIn).filter((tag) => /^<\S+$/.test(tag));
  const tools = tokensOf("user call result text user").filter((token) => !isReasoningTag(token));
  const turns = [
    ...known,
    ...tokensIn(head.trimStart().split("\n", 1)[0] ?? ""),
    ...tokensOf("system user text user"),
    ...spelt.filter(hasBar),
    ...tools.filter((token) => /tool.?(response|result|output)/i.test(token)),
  ].filter((token) => token.trim() !== "" && !isReasoningTag(token));
  return { turns: unique(turns), tools: unique([...turns, ...tools]) };
}

/** Puts a zero-width space after the first character of each token, where two overlap too. */
function escaper(tokens: readonly string[], onEscape: () => void): <T>(value: T) => T {
  const quoted = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const rests = new Map<string, string[]>();
  for (const [first = "", ...rest] of tokens) {
    if (rest.length === 0) continue;
    if (!rests.has(first)) rests.set(first, []);
    rests.get(first)?.push(quoted(rest.join("")));
  }
  const starts = [...rests].map(([first, all]) => `${quoted(first)}(?=${all.join("|")})`);
  const pattern = new RegExp(starts.join("|") || "(?!)", "gu");
  const inText = (text: string) =>
    text.replace(pattern, (first) => {
      onEscape();
      return `${first}\u200b`;
    });
  const inValue = (value: unknown): unknown => {
    if (typeof value === "string") return inText(value);
    if (Array.isArray(value)) return value.map(inValue);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [inText(key), inValue(each)]));
  };
  return <T>(value: T) => inValue(value) as T;
}

/** Escapes the tokens in every text of a request. */
export function escapeAll(
  { messages, tools }: Conversation,
  variables: Variables,
  tokens: ControlTokens,
  warn: Warn,
): [Conversation, Variables] {
  // Variables such as `documents` hold text too, but one such as `eos_token` names a token.
  const isToken = (name: string) => name.endsWith("_token");
  const named = Object.entries(variables).flatMap(([name, value]) =>
    isToken(name) && typeof value === "string" ? [value] : [],
  );
  let count = 0;
  const everywhere = escaper([...tokens.turns, ...named], () => count++);
  const inCalls = escaper([...tokens.tools, ...named], () => count++);

  const withCalls = mapCalls(messages, (each) => {
    const before = count;
    const values = inCalls(each.arguments);
    const json = count === before ? inCalls(each.json) : spacedJson(values);
    return { id: inCalls(each.id), name: inCalls(each.name), arguments: values, json };
  });
  const escaped = {
    messages: withCalls.map((each) => ({
      ...each,
      text: (each.role === "tool" ? inCalls : everywhere)(each.text),
      reasoning: everywhere(each.reasoning),
      extra: everywhere(each.extra ?? {}),
    })),
    tools: everywhere(tools),
  };
  const texts = Object.entries(variables).map(([name, value]) => [name, isToken(name) ? value : everywhere(value)]);
  if (count > 0) warn({ code: "control-token", message: `Control tokens in the text were escaped: ${count}` });
  return [escaped, Object.fromEntries(texts)];
}
