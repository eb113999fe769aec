/** What a stream's records mean: pieces of text, the starts and ends of calls, and questions about them. */
import { Ending, Option } from "../../assembly/abi/options.js";
import { Repair } from "../../assembly/abi/outcome.js";
import { Kind } from "../../assembly/abi/results.js";
import { checkOptionNames, flag, optionalString } from "../shared/checks.js";
import type { CallOutcome } from "../shared/events.js";
import { finishReasonOf } from "../shared/finish.js";
import { limitsOf } from "../shared/limits.js";
import { Calls } from "./calls.js";
import type { CompiledFormat } from "./compiler/index.js";
import type { ParserOptions } from "./options.js";
import { optionBits, PARSER_OPTIONS } from "./settings.js";
import { describeProblem, outcomeOf } from "./wasm/outcomes.js";
import { CoreStream, NO_ANSWER, type PieceKind } from "./wasm/stream.js";

export abstract class Stream extends CoreStream {
  /** The open call's number. It is here too so that a token touches one object less. */
  index = 0;
  protected readonly calls: Calls;
  private raw = "";
  /** Text after a call, which may yet prove to be reasoning. */
  private undecided = "";
  private repairs = Repair.None;

  constructor(compiled: CompiledFormat, options: ParserOptions<unknown>, gathersArguments: boolean) {
    checkOptionNames(options, PARSER_OPTIONS);
    const limits = limitsOf(options.limits);
    const program = compiled.program(flag("toolCalls", options.toolCalls, true), options.lenient === true);
    const calls = new Calls(compiled.format, program, limits, options);
    const prefill = optionalString("prefill", options.prefill) ?? "";
    super(program, optionBits(options, compiled) | (gathersArguments ? Option.GatherArguments : 0), limits, prefill);
    this.calls = calls;
  }

  protected abstract onPiece(kind: PieceKind, text: string): void;
  protected abstract onStart(): void;
  protected abstract onEnd(end: CallOutcome): void;

  override get held(): string {
    return this.address ? this.undecided + super.held : "";
  }

  end(reason: unknown): void {
    this.feedEnd(finishReasonOf(optionalString("The finish reason", reason)) === "stop" ? Ending.Stop : Ending.Cut);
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
        calls.reportLeftOut(text);
        break;
      case Kind.Undecided:
        this.undecided += text;
        break;
      case Kind.Decided:
        this.decide(detail);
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

  private decide(kind: Kind): void {
    const text = this.undecided;
    this.undecided = "";
    if (kind !== Kind.None) this.onPiece(kind as PieceKind, text);
  }

  private endCall(detail: number): void {
    const outcome = outcomeOf(detail, this.repairs, this.raw);
    this.raw = "";
    this.repairs = Repair.None;
    this.onEnd(outcome);
  }
}

/** An escape in a name or id may have written half a surrogate pair. */
const wellFormed = (text: string): string => text.replace(/\p{Cs}/gu, "\ufffd");
