/** Compiles a chat template's source, and runs it with the globals that transformers gives it. */
import { ToolsiftError } from "../../../shared/errors.js";
import { instrument, PythonInterpreter } from "./interpreter.js";
import { Environment, parse, tokenize, type Value } from "./library.js";
import { toPlain } from "./values.js";

export type Variables = Readonly<Record<string, unknown>>;

export interface Jinja {
  /** Every name that the source uses, variables among them. */
  readonly names: ReadonlySet<string>;
  /** The source's literal text and strings, unescaped. */
  readonly literals: readonly string[];
  /** Throws whatever the template raises. */
  run(variables: Variables): string;
}

/** As in Jinja's sandbox. */
const LONGEST_RANGE = 100_000;

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function compile(source: string): Jinja {
  try {
    // Jinja reads every kind of line ending as "\n".
    const lexed = tokenize(source.replace(/\r\n?/g, "\n"), { lstrip_blocks: true, trim_blocks: true });
    // The library's tests take no argument, and `is sameas true` means `is true`.
    const words = lexed.filter(({ type, value }) => type !== "Identifier" || value !== "sameas");
    const program = instrument(parse(words));
    const valuesOf = (...types: string[]) => words.filter(({ type }) => types.includes(type)).map(({ value }) => value);
    return {
      names: new Set(valuesOf("Identifier")),
      literals: valuesOf("Text", "StringLiteral"),
      run(variables) {
        const scope = new Environment();
        for (const [name, value] of Object.entries({ ...globals, ...variables, ...constants })) scope.set(name, value);
        const size = JSON.stringify(variables).length;
        // Some templates look at every message for each message.
        const pairs = Array.isArray(variables.messages) ? variables.messages.length ** 2 : 0;
        const [steps, longestText] = [100_000 + 100 * (size + pairs), 100_000 + source.length + 20 * size];
        return String(new PythonInterpreter(scope, steps, longestText).run(program).value);
      },
    };
  } catch (cause) {
    throw new ToolsiftError("invalid-template", `The chat template is not valid Jinja: ${reasonOf(cause)}`, { cause });
  }
}

const constants = { true: true, false: false, none: null, True: true, False: false, None: null };

const globals = {
  raise_exception(message: unknown): never {
    throw new Error(String(message));
  },

  /** Keyword arguments arrive as one map. */
  dict: (members: Map<string, Value> = new Map()) =>
    Object.fromEntries([...members].map(([key, value]) => [key, toPlain(value)])),

  range(...bounds: number[]): number[] {
    const [start = 0, stop = 0, step = 1] = bounds.length === 1 ? [0, ...bounds] : bounds;
    const length = Math.max(0, Math.ceil((stop - start) / step));
    if (!(length <= LONGEST_RANGE)) throw new Error(`a range may have at most ${LONGEST_RANGE} items`);
    return Array.from({ length }, (_, at) => start + at * step);
  },

  /** The time is always midnight: a clock in the system text would change the prompt's head with every request. */
  strftime_now(pattern: string): string {
    const today = new Date();
    const part = (options: Intl.DateTimeFormatOptions) => today.toLocaleDateString("en-US", options);
    const fields: Readonly<Record<string, () => string>> = {
      Y: () => String(today.getFullYear()),
      m: () => String(today.getMonth() + 1).padStart(2, "0"),
      d: () => String(today.getDate()).padStart(2, "0"),
      B: () => part({ month: "long" }),
      b: () => part({ month: "short" }),
      A: () => part({ weekday: "long" }),
      a: () => part({ weekday: "short" }),
    };
    return pattern.replace(/%[HMS]/g, "00").replace(/%(.)/g, (whole, field: string) => fields[field]?.() ?? whole);
  },
};
