/** Bounds the work that one request's schemas can cause, and collects what had to be loosened. */
import type { Warning } from "../../../shared/warnings.js";

export type GrammarWarning = Warning<"loosened" | "left-out" | "unreadable-schema">;

/** A unit of work is a step through a schema, or a character of a key or constant. */
const MOST_WORK = 400_000;
const MOST_WORK_FOR_A_VALUE = 100_000;
const MOST_WARNINGS = 100;

/** Thrown by `spend`, and caught where the value that is being read can be loosened. */
export class OverBudget extends Error {}

export class Budget {
  readonly warnings = new Map<string, GrammarWarning>();
  private spent = 0;
  private limit = MOST_WORK;

  /** One huge value must not use up what the others need. */
  startValue(): void {
    this.limit = Math.min(this.spent + MOST_WORK_FOR_A_VALUE, MOST_WORK);
  }

  spend(units: number): void {
    this.spent = Math.min(this.spent + units, this.limit + 1);
    if (this.spent > this.limit) throw new OverBudget();
  }

  /** Reports that the grammar allows more at `path` than the schema does. */
  loosened(path: string, what: string): void {
    this.warn({ code: "loosened", message: `The grammar does not enforce ${what} at ${path}.` });
  }

  /** Reports that the grammar lacks something that the request allows. */
  leftOut(what: string): void {
    this.warn({ code: "left-out", message: `The grammar leaves out ${what}, which this format cannot write.` });
  }

  warn(warning: GrammarWarning): void {
    if (this.warnings.size < MOST_WARNINGS) this.warnings.set(warning.message, warning);
  }
}
