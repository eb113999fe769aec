/** Turns the numbers in which the core says how a call ended into words. */
import { Outcome, Problem, Repair } from "../../../assembly/abi/outcome.js";
import type { CallOutcome, ProblemCode, Repair as RepairName, Status } from "../../shared/events.js";

const STATUSES: readonly Status[] = ["complete", "truncated", "malformed"];

type Fault = Exclude<Problem, Problem.None | Problem.NameLimit>;

const PROBLEMS: Readonly<Record<Fault, readonly [code: ProblemCode, message: string]>> = {
  [Problem.ExpectedValue]: ["expected-value", "expected a value"],
  [Problem.ExpectedKey]: ["expected-key", "expected a key"],
  [Problem.ExpectedColon]: ["expected-colon", "expected a value after the key"],
  [Problem.ExpectedComma]: ["expected-comma", "expected a comma or a closing bracket"],
  [Problem.ExpectedEnd]: ["expected-end", "text follows the end of the value"],
  [Problem.BadNumber]: ["bad-number", "a number is unfinished"],
  [Problem.BadEscape]: ["bad-escape", "a string holds an invalid escape"],
  [Problem.ControlCharacter]: ["control-character", "a string holds a control character"],
  [Problem.NotAnObject]: ["not-an-object", "the arguments are not an object"],
  [Problem.UnexpectedText]: ["unexpected-text", "text stands where the call's markup should go on"],
  [Problem.Unfinished]: ["unfinished", "the turn ended inside the arguments"],
  [Problem.HeldLimit]: ["held-limit", "held input went past limits.held"],
  [Problem.NestingLimit]: ["nesting-limit", "nesting went past limits.nesting"],
  [Problem.KeyLimit]: ["key-limit", "a key's length went past limits.keyLength"],
  [Problem.MissingValue]: ["missing-value", "a key has no value"],
  [Problem.NoArguments]: ["no-arguments", "the call has no arguments key, and a member that its tool does not declare"],
  [Problem.AmbiguousEscape]: [
    "ambiguous-escape",
    "a string mixes valid and invalid escapes; write each backslash twice",
  ],
  [Problem.UnknownMember]: [
    "unknown-member",
    "the call has a member beside its arguments, and no schema says what it is",
  ],
  [Problem.Repeated]: ["repeated", "an argument, the name or the arguments are given twice, with different values"],
};

const REPAIRS: Readonly<Record<Exclude<Repair, Repair.None | Repair.AmbiguousEscape>, RepairName>> = {
  [Repair.ControlCharacter]: "control-character",
  [Repair.InvalidEscape]: "invalid-escape",
  [Repair.SingleQuotes]: "single-quotes",
  [Repair.PythonKeyword]: "python-keyword",
  [Repair.TrailingComma]: "trailing-comma",
  [Repair.UnquotedKey]: "unquoted-key",
  [Repair.MissingBracket]: "missing-bracket",
  [Repair.ExtraBracket]: "extra-bracket",
  [Repair.MissingQuote]: "missing-quote",
  [Repair.MissingValueCloser]: "missing-value-closer",
  [Repair.MissingTag]: "missing-tag",
  [Repair.StrayTag]: "stray-tag",
  [Repair.MissingCloser]: "missing-closer",
  [Repair.MissingWrapper]: "missing-wrapper",
  [Repair.Tuple]: "tuple",
  [Repair.KeyAlias]: "key-alias",
  [Repair.JoinedMember]: "joined-member",
  [Repair.WrappedArguments]: "wrapped-arguments",
  [Repair.RespeltName]: "respelt-name",
  [Repair.UnmarkedCall]: "unmarked-call",
  [Repair.UnescapedQuote]: "unescaped-quote",
  [Repair.LeftOutMember]: "left-out-member",
};

export const describeProblem = (problem: Fault | Problem.NameLimit): string =>
  // A name past its limit makes no call, so that has no code.
  problem === Problem.NameLimit ? "a name's length went past limits.nameLength" : PROBLEMS[problem][1];

const repairNames = (repairs: Repair): RepairName[] =>
  Object.entries(REPAIRS).flatMap(([bit, name]) => (repairs & Number(bit) ? [name] : []));

/** `detail` is that of the `Kind.End` record. */
export function outcomeOf(detail: number, repairs: Repair, raw: string): CallOutcome {
  const status = STATUSES[detail & Outcome.StatusMask] as Status;
  const outcome: CallOutcome = { status, repaired: repairs !== Repair.None };
  const problem: Fault | Problem.None = detail >> Outcome.ProblemShift;
  if (repairs) outcome.repairs = repairNames(repairs);
  if (problem) [outcome.problemCode, outcome.problem] = PROBLEMS[problem];
  if (problem || (raw && status !== "complete")) outcome.raw = raw;
  return outcome;
}
