/** What a stream's records mean: pieces of text, the starts and ends of calls, and questions about them. */
import { Ending, Option } from "../../assembly/abi/options.js";
import { Outcome, Problem, Repair } from "../../assembly/abi/outcome.js";
import { Kind } from "../../assembly/abi/results.js";
import { checkOptionNames, flag, optionalString } from "../shared/checks.js";
import type { CallOutcome } from "../shared/events.js";
import { finishReasonOf } from "../shared/finish.js";
import { limitsOf } from "../shared/limits.js";
import { requireReadableSchemas } from "../tools/definitions.js";
import { Calls } from "./calls.js";
import type { CompiledFormat } from "./compiler/index.js";
import type { ParserOptions } from "./options.js";
import { type LeftOut, repeatsArgument, repeatsMember } from "./repeats.js";
import { optionBits, PARSER_OPTIONS } from "./settings.js";
import { describeProblem, outcomeOf } from "./wasm/outcomes.js";
import { CoreStream, NO_ANSWER, type PieceKind } from "./wasm/stream.js";

export abstract class Stream extends CoreStream {
  /** The open call's number. It is here too so that a token touches one object less. */
  index = 0;
  protected readonly calls: Calls;
  private raw = "";
  private leftOut: LeftOut[] | undefined = undefined;
  private repairs = Repair.None;

  constructor(compiled: CompiledFormat, options: ParserOptions<unknown>, gathersArguments: boolean) {
    checkOptionNames(options, PARSER_OPTIONS);
    const limits = limitsOf(options.limits);
    const withCalls = flag("toolCalls", options.toolCalls, true);
    const program = compiled.program(withCalls, options.lenient === true);
    const calls = new Calls(compiled.format, program, limits, options);
    if (withCalls && compiled.needsSchemas && options.tools) requireReadableSchemas(options.tools);
    const prefill = optionalString("prefill", options.prefill) ?? "";
    super(program, optionBits(options, compiled) | (gathersArguments ? Option.GatherArguments : 0), limits, prefill);
    this.calls = calls;
  }

  protected abstract onPiece(kind: PieceKind, text: string): void;
  protected abstract onStart(): void;
  protected abstract onEnd(end: CallOutcome): void;

  /** The open call's arguments so far, if the stream keeps them. */
  protected get keptArguments(): string | undefined {
    return undefined;
  }

  end(reason: unknown): void {
    const known = finishReasonOf(optionalString("The finish reason", reason));
    this.feedEnd(known === "stop" ? Ending.Stop : known === "length" ? Ending.Length : Ending.Cut);
  }

  protected onRecord(kind: Kind, detail: number, text: string): number {
    const { calls } = this;
    switch (kind) {
      case Kind.AskName:
        return calls.judgeName(wellFormed(text), detail === 1);
      case Kind.AskTypes:
        return calls.typesOf(text, detail);
      case Kind.AskKey:
        return calls.statusOf(text, detail);
      case Kind.GivenKeys:
        calls.noteGiven(text.split("\0").slice(0, -1));
        break;
      case Kind.LeftOut:
        this.leftOut ??= [];
        this.leftOut.push({ role: detail, at: this.raw.length });
        calls.reportLeftOut(text);
        break;
      case Kind.LeftAsProse:
        calls.reportLeftAsProse(detail);
        break;
      case Kind.Id:
        calls.modelId = wellFormed(text);
        break;
      case Kind.StatedType:
        calls.noteType(text, detail);
        break;
      case Kind.Start:
        calls.start();
        this.index = calls.index;
        if (this.address) this.onStart();
        break;
      case Kind.Raw:
        this.raw += text;
        break;
      case Kind.Limit:
        calls.reportLimit(describeProblem(detail));
        break;
      case Kind.Repairs:
        this.repairs = detail;
        break;
      case Kind.End:
        this.endCall(detail);
        break;
      default:
        this.onPiece(kind as PieceKind, text);
    }
    return NO_ANSWER;
  }

  /** Whether the call gives something twice, with different values. With no arguments to compare, they count as such. */
  private repeats(keyCameTwice: boolean): boolean {
    const { calls, keptArguments: open, leftOut = [] } = this;
    if (keyCameTwice && (open === undefined || repeatsArgument(open))) return true;
    const given = { name: calls.name, arguments: open && `${open}}`, isListed: (name: string) => calls.isListed(name) };
    return repeatsMember(leftOut, this.raw, given);
  }

  private endCall(detail: number): void {
    const isUnclosed = (detail & (Outcome.MayRepeatKey | Outcome.MayRepeatMember)) !== 0;
    const repeats = isUnclosed && this.repeats((detail & Outcome.MayRepeatKey) !== 0);
    if (isUnclosed && !repeats) this.onPiece(Kind.Delta, "}");
    if (!this.address) return;
    const outcome = repeats
      ? outcomeOf(Outcome.Malformed | (Problem.Repeated << Outcome.ProblemShift), Repair.None, this.raw)
      : outcomeOf(detail, this.repairs, this.raw);
    this.leftOut = undefined;
    this.raw = "";
    this.repairs = Repair.None;
    this.onEnd(outcome);
  }
}

const SURROGATE = /[\ud800-\udfff]/;

/** An escape in a name or id may have written half a surrogate pair. */
const wellFormed = (text: string): string => (SURROGATE.test(text) ? text.replace(/\p{Cs}/gu, "\ufffd") : text);
