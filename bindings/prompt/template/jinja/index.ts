/** Compiles a chat template to closures over plain values, with no `eval`, and runs it within a budget of steps. */
import { ToolsiftError } from "../../../shared/errors.js";
import { globals } from "./globals.js";
import { MOST_STEPS, meter, read, SLICE } from "./meter.js";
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

/** A conversation has the first figure, and the second for each message, up to `MOST_STEPS`. */
const LEAST_STEPS = 10_000_000;
const STEPS_A_MESSAGE = 100_000;
/** A run that others wait for is stopped if it cannot pause within this many steps. */
const LONGEST_SLICE = 2_500_000;
/** Real templates take a twentieth of this for a probe. One that never ends must not slow hundreds of them. */
const PROBE_STEPS = 100_000;

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

let longestSlice = LONGEST_SLICE;

/** Runs to the end without a pause, for a caller who keeps no one else waiting. */
export function finished<T>(run: Pausing<T>): T {
  const before = longestSlice;
  longestSlice = MOST_STEPS;
  try {
    for (let step = run.next(); ; step = run.next()) if (step.done) return step.value;
  } finally {
    longestSlice = before;
  }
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
      const allowed = Math.min(left, longestSlice);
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
      return start(variables, Math.min(LEAST_STEPS + STEPS_A_MESSAGE * count, MOST_STEPS));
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
