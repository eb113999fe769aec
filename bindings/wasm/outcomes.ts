/** Turns the numbers in which the core says how a call ended into words. */
import { Outcome, Problem, type Repair } from "../../assembly/abi/outcome.js";
import type { CallOutcome, Status } from "../shared/events.js";

const STATUSES: readonly Status[] = ["complete", "truncated", "malformed"];

const MESSAGES: Readonly<Record<Problem, string>> = {
  [Problem.None]: "",
  [Problem.ExpectedValue]: "expected a value",
  [Problem.ExpectedKey]: "expected a key",
  [Problem.ExpectedColon]: "expected a value after the key",
  [Problem.ExpectedComma]: "expected a comma or a closing bracket",
  [Problem.ExpectedEnd]: "text follows the end of the value",
  [Problem.BadNumber]: "a number is unfinished",
  [Problem.BadEscape]: "a string holds an invalid escape",
  [Problem.ControlCharacter]: "a string holds a control character",
  [Problem.NotAnObject]: "the arguments are not an object",
  [Problem.UnexpectedText]: "text stands where the call's markup should go on",
  [Problem.Unfinished]: "the turn ended inside the arguments",
  [Problem.HeldLimit]: "held input went past limits.held",
  [Problem.NestingLimit]: "nesting went past limits.nesting",
  [Problem.KeyLimit]: "a key's length went past limits.keyLength",
};

export const describeProblem = (problem: Problem): string => MESSAGES[problem];

/** `detail` is that of the `Kind.End` record. */
export function outcomeOf(detail: number, repairs: Repair, raw: string): CallOutcome {
  const outcome: CallOutcome = { status: STATUSES[detail & Outcome.StatusMask] as Status, repaired: repairs !== 0 };
  const problem: Problem = detail >> Outcome.ProblemShift;
  if (problem) outcome.problem = describeProblem(problem);
  if (raw || problem) outcome.raw = raw;
  return outcome;
}
