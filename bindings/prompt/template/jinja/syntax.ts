/** Parses a template with `@huggingface/jinja`, and types its tree: its own declarations do not resolve under NodeNext. */
import { parse, tokenize } from "@huggingface/jinja";

export type Name = { type: "Identifier"; value: string };
export type CallNode = { type: "CallExpression"; callee: Expression; args: Argument[] };
export type Keyword = { type: "KeywordArgumentExpression"; key: Name; value: Expression };
export type Slice = { type: "SliceExpression"; start?: Expression; stop?: Expression; step?: Expression };
export type Member = { type: "MemberExpression"; object: Expression; property: Expression | Slice; computed: boolean };
export type Binary = { type: "BinaryExpression"; left: Expression; right: Expression; operator: { value: string } };

export type Argument =
  | Expression
  | Keyword
  | { type: "SpreadExpression"; argument: Expression }
  | { type: "KeywordSpreadExpression"; argument: Expression };

export type Expression =
  | Name
  | CallNode
  | Member
  | Binary
  | { type: "StringLiteral"; value: string }
  | { type: "IntegerLiteral" | "FloatLiteral"; value: number }
  | { type: "ArrayLiteral" | "TupleLiteral"; value: Expression[] }
  | { type: "ObjectLiteral"; value: Map<Expression, Expression> }
  | { type: "UnaryExpression"; operator: { value: string }; argument: Expression }
  | { type: "FilterExpression"; operand: Expression; filter: Name | CallNode }
  | { type: "TestExpression"; operand: Expression; negate: boolean; test: Name }
  | { type: "SelectExpression"; lhs: Expression; test: Expression }
  | { type: "Ternary"; condition: Expression; trueExpr: Expression; falseExpr: Expression };

export type For = {
  type: "For";
  loopvar: Expression;
  iterable: Expression;
  body: Statement[];
  defaultBlock: Statement[];
};

export type Statement =
  | Expression
  | For
  | { type: "If"; test: Expression; body: Statement[]; alternate: Statement[] }
  | { type: "Set"; assignee: Expression; value: Expression | null; body: Statement[] }
  | { type: "Macro"; name: Name; args: (Name | Keyword)[]; body: Statement[] }
  | { type: "CallStatement"; call: CallNode; callerArgs: (Name | Keyword)[] | null; body: Statement[] }
  | { type: "FilterStatement"; filter: Name | CallNode; body: Statement[] }
  | { type: "Break" | "Continue" | "Comment" };

export interface Lexeme {
  readonly type: string;
  readonly value: string;
}

export function parseTemplate(source: string): { lexemes: Lexeme[]; body: Statement[] } {
  const text = source
    // Jinja reads every kind of line ending as "\n".
    .replace(/\r\n?/g, "\n")
    // The library deletes these tags, and with them the edge at which a neighbour's `-` stops trimming.
    .replace(
      /(\{%-?)\s*(end)?generation\s*(-?%\})/g,
      (_, open, end, close) => `${open} ${end ? "endif" : "if true"} ${close}`,
    );
  const lexemes: Lexeme[] = tokenize(text, { lstrip_blocks: true, trim_blocks: true });
  return { lexemes, body: parse(testsAsFilters(lexemes)).body };
}

/** The words that may follow a test which has no argument. */
const KEYWORDS = /^(and|or|if|else|is|in|not)$/;

/** The library's tests take no argument, so `x is not divisibleby 3` is handed to it as the filter `is not divisibleby`. */
function testsAsFilters(lexemes: readonly Lexeme[]): Lexeme[] {
  const result: Lexeme[] = [];
  const isWord = (at: number, word: string) => lexemes[at]?.type === "Identifier" && lexemes[at].value === word;
  for (let at = 0; at < lexemes.length; at++) {
    const nameAt = at + (isWord(at + 1, "not") ? 2 : 1);
    const next = isWord(at, "is") ? lexemes[nameAt + 1] : undefined;
    const isBare =
      next && (next.type.endsWith("Literal") || (next.type === "Identifier" && !KEYWORDS.test(next.value)));
    if (!isBare && next?.type !== "OpenParen") {
      result.push(lexemes[at] as Lexeme);
      continue;
    }
    const words = lexemes.slice(at, nameAt + 1).map(({ value }) => value);
    result.push({ type: "Pipe", value: "|" }, { type: "Identifier", value: words.join(" ") });
    if (isBare) result.push({ type: "OpenParen", value: "(" }, next, { type: "CloseParen", value: ")" });
    at = isBare ? nameAt + 1 : nameAt;
  }
  return result;
}
