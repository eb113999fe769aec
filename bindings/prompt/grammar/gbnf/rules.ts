/**
 * Builds GBNF text, in the part of that notation which llama.cpp and xgrammar read alike. Only `text` and `characters`
 * put outside text into a grammar, and both escape it. A rule's name never holds any.
 */

/** The right side of a rule, or a part of it. The empty expression matches nothing but the empty text. */
export type Expression = string;

/** Not `\x`, after which xgrammar reads on for as long as there are hexadecimal digits. */
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\t": "\\t", '"': '\\"', "\\": "\\\\" };

export const text = (literal: string): Expression =>
  literal && `"${literal.replace(/[\p{Cc}"\\\u2028\u2029]/gu, (each) => SHORT_ESCAPES[each] ?? escaped(each))}"`;

/** A class of characters, with each run of three or more as a range. */
export function characters(members: readonly string[], negated = false): Expression {
  const codes = members.map((member) => member.codePointAt(0) as number).sort((a, b) => a - b);
  const parts = codes.map((code, at) => {
    if (codes[at - 1] === code - 1 && codes[at + 1] === code + 1) return codes[at - 2] === code - 2 ? "" : "-";
    const character = String.fromCodePoint(code);
    return /[\p{Cc}"\\[\]^-]/u.test(character) ? escaped(character) : character;
  });
  return `[${negated ? "^" : ""}${parts.join("")}]`;
}

export const sequence = (...parts: readonly Expression[]): Expression => parts.filter(Boolean).join(" ");

/** One of `options`, of which there must be at least one. */
export function choice(options: readonly Expression[]): Expression {
  const distinct = [...new Set(options)];
  return distinct.length > 1 ? `(${distinct.map((option) => option || '""').join(" | ")})` : (distinct[0] ?? "");
}

export const optional = (part: Expression): Expression => part && `(${part})?`;

/** `part` must not match the empty text, on which llama.cpp would loop. */
export function repeat(part: Expression, least = 0, most = Infinity): Expression {
  if (most === 0) return "";
  const atom = /^([a-z][a-z\d-]*|\[[^\]]*\])$/.test(part) ? part : `(${part})`;
  if (most === Infinity) return atom + (["*", "+"][least] ?? `{${least},}`);
  return most === 1 && least === 1 ? atom : `${atom}{${least},${most}}`;
}

/** Takes the deepest indentation that templates write. With no bound, a model may write spaces until it is cut off. */
const MOST_WHITESPACE = 24;

export class Rules {
  /** The characters in all rules so far. */
  size = 0;
  private readonly bodies = new Map<string, Expression>();
  private readonly names = new Map<string, string>();

  get space(): Expression {
    return this.named("space", `[ \\t\\n]{0,${MOST_WHITESPACE}}`);
  }

  /** A name for `body`. Equal bodies share one rule. */
  named(hint: string, body: Expression): Expression {
    return /^[a-z\d-]*$/.test(body) ? body : this.once(`=${body}`, hint, () => body);
  }

  /** The rule that `key` stands for, built on first use. It may refer to itself. */
  once(key: string, hint: string, build: (name: string) => Expression): Expression {
    let name = this.names.get(key);
    if (name === undefined) {
      name = this.declare(hint);
      this.names.set(key, name);
      this.define(name, build(name));
    }
    return name;
  }

  /** A name whose body `define` gives later. */
  declare(hint: string): string {
    const name = `${hint}-${this.bodies.size}`;
    this.bodies.set(name, "");
    return name;
  }

  define(name: string, body: Expression): void {
    this.bodies.set(name, body);
    this.size += name.length + body.length;
  }

  print(root: Expression): string {
    return [["root", root], ...this.bodies].map(([name, body]) => `${name} ::= ${body || '""'}\n`).join("");
  }
}
