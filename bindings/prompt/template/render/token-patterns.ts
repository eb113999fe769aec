/** Searches texts for one template's control tokens, and for pieces that could become one. */
import { BRACKET, ESCAPE } from "../../../parser/unescape.js";
import { unique } from "../markers.js";
import type { ControlTokens } from "./control-tokens.js";

const quoted = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/-]/g, "\\$&");
const either = (patterns: readonly string[]) => patterns.join("|") || "(?!)";
/** The part of a token after which it is broken. */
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

export class TokenPatterns {
  /** What gets a space after it: in any text, and in an assistant's. */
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
    const { firsts } = this;
    firsts.lastIndex = 0;
    for (let found = firsts.exec(end); found; found = firsts.exec(end))
      if (this.#prefixes.has(end.slice(found.index))) return true;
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
