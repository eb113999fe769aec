/** The parts of `@huggingface/jinja` that are used here, typed: its own declarations do not resolve under NodeNext. */
import * as library from "@huggingface/jinja";

export interface Value {
  /** Such as `"StringValue"`. Both `"NullValue"` and `"UndefinedValue"` have the value `undefined`. */
  readonly type: string;
  readonly value: string | number | boolean | undefined | Value[] | Map<string, Value>;
  readonly builtins: ReadonlyMap<string, Value>;
  toString(): string;
}

export interface SyntaxNode {
  readonly type: string;
}

export interface Lexeme {
  readonly type: string;
  readonly value: string;
}

export interface Environment {
  readonly variables: Map<string, Value>;
  readonly tests: ReadonlyMap<string, (...values: Value[]) => boolean>;
  /** Converts a plain value. */
  set(name: string, value: unknown): Value;
}

export interface Interpreter {
  run(program: SyntaxNode): Value;
  evaluate(node: SyntaxNode | undefined, scope: Environment): Value;
}

export const Environment: new (parent?: Environment) => Environment = library.Environment;
export const Interpreter: new (globals: Environment) => Interpreter = library.Interpreter;
export const tokenize: (source: string, options: { lstrip_blocks: true; trim_blocks: true }) => Lexeme[] =
  library.tokenize;
export const parse: (lexemes: Lexeme[]) => SyntaxNode = library.parse;
