/**
 * Keeps a request's texts from spelling control tokens, with a zero-width space after a token's first character.
 * `parser/unescape.ts` is the way back.
 *
 * A template can still put a token together: from two messages that it joins, around a word that it deletes, or from a
 * key that it writes in brackets. Where it may have, the prompt is compared with one in which every bracket is escaped.
 */
import { BRACKET, ESCAPE } from "../../../parser/unescape.js";
import type { Variables } from "../jinja/index.js";
import { replaceEach, unique } from "../markers.js";
import type { ControlTokens } from "./control-tokens.js";
import { type Call, type Message, spacedJson, type Tool } from "./conversation.js";
import { mapTexts, type TextChange } from "./data.js";
import { invalidMessages } from "./request.js";

const quoted = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/-]/g, "\\$&");
const either = (patterns: readonly string[]) => patterns.join("|") || "(?!)";
const firstOf = (token: string, { brokenLate }: ControlTokens) =>
  brokenLate.includes(token) ? "</" : String.fromCodePoint(token.codePointAt(0) ?? 0);

/** A pattern for the text as `\u003c`, which a template that parses JSON would decode. */
const inJson = (text: string) =>
  `\\\\u${text.charCodeAt(0).toString(16).padStart(4, "0")}`.replace(
    /[a-f]/g,
    (digit) => `[${digit}${digit.toUpperCase()}]`,
  );

/** Matches the first character of each token, where two overlap too, and a bracket that already has the space. */
function startsOf(tokens: readonly string[], found: ControlTokens): RegExp {
  const rests = new Map<string, string[]>([["<", [...found.shapes]]]);
  for (const token of tokens) {
    const first = firstOf(token, found);
    if (!rests.has(first)) rests.set(first, []);
    rests.get(first)?.push(quoted(token.slice(first.length)));
  }
  const starts = [...rests].map(([first, all]) => `${quoted(first)}(?=${either(all)})`);
  return new RegExp(either([...starts, `${BRACKET}(?=${ESCAPE})`]), "g");
}

/** One template's control tokens, as patterns. */
export class TokenPatterns {
  readonly inText: RegExp;
  readonly inAnswers: RegExp;
  /** Any character that starts a token. */
  readonly firsts: RegExp;
  readonly hasFirst: RegExp;
  readonly #whole: RegExp;
  readonly #atStart: RegExp;
  readonly #prefixes = new Set<string>();
  readonly #shapedEnd: RegExp | undefined;

  constructor(readonly found: ControlTokens) {
    const { tokens, shapes, separators } = found;
    const starts = [...found.brokenLate, ...tokens, ...separators].map((token) => firstOf(token, found));
    const firsts = either(unique(starts).flatMap((first) => [quoted(first), inJson(first)]));
    const whole = either([...tokens.map(quoted), ...shapes.map((shape) => `<${shape}`)]);
    this.inText = startsOf(tokens, found);
    this.inAnswers = startsOf([...tokens, ...separators], found);
    this.firsts = new RegExp(`${firsts}|${BRACKET}(?=${ESCAPE})`, "g");
    this.hasFirst = new RegExp(`${firsts}|${BRACKET}`);
    this.#whole = new RegExp(whole, "g");
    this.#atStart = new RegExp(whole, "y");
    this.#shapedEnd = shapes.length > 0 ? /<[^\s<>]*$/ : undefined;
    for (const token of tokens) for (let end = 1; end < token.length; end++) this.#prefixes.add(token.slice(0, end));
  }

  /** The control tokens of a prompt, as one text. */
  tokensIn(prompt: string): string {
    return prompt.match(this.#whole)?.join("") ?? "";
  }

  /** Whether the text ends in the start of a token, once it is trimmed. */
  endsOpen(text: string): boolean {
    const end = text.trimEnd().slice(-100);
    // Python trims a few characters that JavaScript does not.
    if (/\p{Cc}$/u.test(end) || this.#shapedEnd?.test(end)) return true;
    this.firsts.lastIndex = 0;
    for (const { index } of end.matchAll(this.firsts)) if (this.#prefixes.has(end.slice(index))) return true;
    return false;
  }

  /** Whether the name would make a token as that of an element. */
  namesToken(name: string): boolean {
    return ["<", "</"].some((open) => {
      this.#atStart.lastIndex = 0;
      return this.#atStart.test(`${open}${name.slice(0, 100)}>`);
    });
  }
}

/** Reasoning that a client sent at the start of an answer, where templates look for it. */
const INLINE_REASONING = /^\s*(?:<([\w:]*think\w*)>|\[(THINK)\])/;

/** A message is escaped in one go, while other requests wait. */
const MOST_TAGS = 200_000;

/** Escapes one request. Without `patterns` it changes no text, and still makes the request plain JSON data. */
export class Escaper {
  /** How many spaces were added. */
  count = 0;
  /** A text could become a token together with its neighbours. */
  isInDoubt = false;
  /** The tags that were handled in the latest message or tool. */
  #tags = 0;
  readonly #patterns: TokenPatterns | undefined;
  readonly #everyBracket: boolean;

  constructor(patterns: TokenPatterns | undefined, everyBracket = false) {
    this.#patterns = patterns;
    this.#everyBracket = everyBracket;
  }

  message(message: Message): Message {
    this.#tags = 0;
    const { role, text, reasoning, calls, callId, extra, at } = message;
    const closers = this.#patterns?.found.closers;
    return {
      ...message,
      text:
        role === "assistant" ? this.#answer(message) : this.#text(text, role === "tool" ? closers?.result : undefined),
      reasoning: reasoning && this.#text(reasoning, closers?.reasoning),
      calls: calls.map((each) => this.#call(each)),
      callId: callId && this.#text(callId),
      extra: extra && mapTexts(extra, `messages[${at}]`, (each) => this.#name(each)),
    };
  }

  tool(tool: Tool): Tool {
    this.#tags = 0;
    const closers = this.#patterns?.found.closers.tools;
    const escaped = mapTexts(tool, "tools", (text) => this.#text(text, closers));
    return this.#patterns?.namesToken(tool.name) ? { ...escaped, name: this.#name(tool.name) } : escaped;
  }

  /** Variables such as `documents` have text too, but one such as `eos_token` names a token. */
  variables(variables: Variables): Variables {
    const keep: TextChange = (text) => text;
    const entries = Object.entries(variables).map(([name, value]) => [
      name,
      mapTexts(value, name, name.endsWith("_token") ? keep : (text) => this.#text(text)),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  #call({ id, name, arguments: given, json }: Call): Call {
    const closers = this.#patterns?.found.closers.arguments;
    const values = mapTexts(
      given,
      "arguments",
      (text) => this.#text(text, closers),
      (key) => this.#name(key, closers),
    );
    // A token may stand in the JSON alone, under a repeated key. A list's bracket is the start of none.
    const isClean = values === given && !this.#patterns?.tokensIn(json);
    return {
      id: this.#text(id),
      name: this.#name(name, closers),
      arguments: values,
      json: isClean ? json : spacedJson(values),
    };
  }

  #answer({ text, reasoning }: Message): string {
    const inAnswer = (part: string) => this.#text(part, undefined, this.#patterns?.inAnswers);
    const [opener, element, upper] = (reasoning === "" && INLINE_REASONING.exec(text)) || [];
    const closer = element ? `</${element}>` : `[/${upper}]`;
    const end = opener ? text.indexOf(closer) : -1;
    if (!opener || end < 0) return inAnswer(text);
    return opener + inAnswer(text.slice(opener.length, end)) + closer + inAnswer(text.slice(end + closer.length));
  }

  #name(name: string, closers?: readonly string[]): string {
    const escaped = this.#text(name, closers);
    if (!this.#patterns?.namesToken(escaped)) return escaped;
    this.isInDoubt = true;
    return this.#everyBracket ? ESCAPE + escaped : escaped;
  }

  #text(text: string, closers: readonly string[] = [], starts = this.#patterns?.inText): string {
    const patterns = this.#patterns;
    if (!starts || !patterns?.hasFirst.test(text)) return text;
    let escaped = replaceEach(text, this.#everyBracket ? patterns.firsts : starts, (first) =>
      this.#counted(first + ESCAPE),
    );
    for (const name of closers) escaped = this.#withoutStrayClosers(escaped, name);
    this.count += escaped.length - text.length;
    this.isInDoubt ||= patterns.endsOpen(escaped);
    return escaped;
  }

  /** Escapes each `</name>` that the text did not open. So a well-formed XML file stays as it is. */
  #withoutStrayClosers(text: string, name: string): string {
    if (!text.includes(`</${name}>`)) return text;
    let depth = 0;
    return replaceEach(text, new RegExp(`</${name}>|<${name}(?![\\w:.-])[^<>]{0,400}>`, "g"), (tag) => {
      const isStray = tag[1] === "/" && depth === 0;
      if (!isStray && !tag.endsWith("/>")) depth += tag[1] === "/" ? -1 : 1;
      return this.#counted(isStray ? `<${ESCAPE}${tag.slice(1)}` : tag);
    });
  }

  #counted(tag: string): string {
    if (++this.#tags > MOST_TAGS) throw invalidMessages("messages", `one has over ${MOST_TAGS} tags to escape`);
    return tag;
  }
}
