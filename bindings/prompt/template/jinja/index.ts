/** Compiles a chat template to closures over plain values, with no `eval`, and runs it within a budget of steps. */
import { ToolsiftError } from "../../../shared/errors.js";
import { globals } from "./globals.js";
import { meter, read } from "./meter.js";
import { type Frame, Scope } from "./scope.js";
import { outermost, type Pausing } from "./statements.js";
import { type Lexeme, parseTemplate } from "./syntax.js";

export { TooMuchWork } from "./meter.js";
export type { Pausing };

export type Variables = Readonly<Record<string, unknown>>;

export interface Output {
  readonly text: string;
  /** The template cut up or changed a text that has a bracket. */
  readonly edited: boolean;
}

/** A template that can be run: one that `compile` made, or one that a server keeps. */
export interface Jinja {
  /** Every name that the source uses, variables among them. */
  readonly names: ReadonlySet<string>;
  /** The source's literal text and strings, unescaped. */
  readonly literals: readonly string[];
  /** The strings at which it cuts a text, or which it replaces in one. */
  readonly separators?: readonly string[];
  /** Runs a short probe. It throws whatever the template raises. */
  run(variables: Variables): string;
  /** Runs a real conversation. Where this is absent, `run` does. */
  start?(variables: Variables): Pausing<Output>;
}

/** The steps for a conversation: so many for each message, up to the most. 1,000 tool turns need up to 45 million. */
const STEPS_A_MESSAGE = 100_000;
export const MOST_STEPS = 100_000_000;
/** A run pauses as soon as it can after this many steps, and is stopped if it cannot within the second figure. */
const SLICE = 500_000;
const LONGEST_SLICE = 6_000_000;
/** Real templates take a twentieth of this for a probe. One that never ends must not slow hundreds of them. */
const PROBE_STEPS = 100_000;

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Runs to the end without a pause. */
export function finished<T>(run: Pausing<T>): T {
  for (let step = run.next(); ; step = run.next()) if (step.done) return step.value;
}

export function compile(source: string): Jinja {
  const { lexemes, scope, program } = compiled(source);
  function* start(variables: Variables, steps: number): Pausing<Output> {
    const frame: Frame = new Array(scope.frame.size).fill(undefined);
    const taken = Object.keys(globals).find((name) => Object.hasOwn(variables, name));
    if (taken) throw new Error(`${taken} is a function of Jinja's, and cannot be a variable`);
    const values: Variables = { ...variables, ...globals };
    for (const [name, place] of scope.places) if (Object.hasOwn(values, name)) frame[place] = values[name];
    const run = program(frame);
    for (let [left, edited] = [steps, false]; ; yield) {
      const allowed = Math.min(left, LONGEST_SLICE);
      Object.assign(meter, { left: allowed, pauseAt: allowed - SLICE, edited, jump: undefined });
      const step = run.next();
      if (step.done) return { text: read(step.value), edited: meter.edited };
      [left, edited] = [left - allowed + meter.left, meter.edited];
    }
  }
  const valuesOf = (...types: string[]) => lexemes.filter(({ type }) => types.includes(type)).map(({ value }) => value);
  return {
    names: new Set(valuesOf("Identifier")),
    literals: valuesOf("Text", "StringLiteral"),
    separators: lexemes
      .filter((each, at) => each.type === "StringLiteral" && cuts(lexemes[at - 2]))
      .map(({ value }) => value),
    run: (variables) => finished(start(variables, PROBE_STEPS + source.length)).text,
    start(variables) {
      const count = Array.isArray(variables.messages) ? variables.messages.length : 0;
      return start(variables, Math.min(LONGEST_SLICE + STEPS_A_MESSAGE * count, MOST_STEPS));
    },
  };
}

const cuts = (name: Lexeme | undefined) =>
  name?.type === "Identifier" && /^(r?split|r?partition|replace)$/.test(name.value);

function compiled(source: string) {
  try {
    const { lexemes, body } = parseTemplate(source);
    const scope = new Scope();
    return { lexemes, scope, program: outermost(body, scope) };
  } catch (cause) {
    throw new ToolsiftError("invalid-template", `The chat template is not valid Jinja: ${reasonOf(cause)}`, { cause });
  }
}
