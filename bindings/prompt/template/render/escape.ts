/**
 * Keeps a request's texts from spelling control tokens, with a zero-width space after a token's first character.
 * `parser/unescape.ts` is the way back.
 *
 * A template can still put a token together: from two messages that it joins, around a word that it deletes, or from a
 * key that it writes in brackets. Where it may have, the prompt is compared with one in which every bracket is escaped.
 */
import { ESCAPE } from "../../../parser/unescape.js";
import type { Variables } from "../jinja/index.js";
import { replaceEach } from "../markers.js";
import { type Call, type Message, spacedJson, type Tool } from "./conversation.js";
import { mapTexts, type TextChange } from "./data.js";
import { invalidMessages } from "./request.js";
import type { TokenPatterns } from "./token-patterns.js";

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
      role,
      text:
        role === "assistant" ? this.#answer(message) : this.#text(text, role === "tool" ? closers?.result : undefined),
      reasoning: reasoning && this.#text(reasoning, closers?.reasoning),
      calls: calls.map((each) => this.#call(each)),
      callId: callId && this.#text(callId),
      extra: extra && mapTexts(extra, `messages[${at}]`, (each) => this.#name(each)),
      at,
      answers: undefined,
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
    // A token may stand in the JSON alone, under a repeated key.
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
