/** One JSON stream in the core: copies deltas in, and pulls the steps that build the value. */
import { DifferWord, KeySlot, Step, StepBits } from "../../assembly/differ-layout.js";
import { Ending, Size, Syntax } from "../../assembly/layout.js";
import { type Core, currentCore } from "../engine/core.js";
import { describeProblem } from "../engine/problems.js";
import { chooses } from "../engine/settings.js";
import { describe, ToolsiftError } from "../errors.js";
import type { Chunk, FinishReason } from "../events.js";
import { Builder } from "./builder.js";
import type { JsonDiffer, JsonPatch, JsonResult } from "./types.js";

/** As in assembly/differ.ts. */
type Exports = {
  createDiffer(syntax: Syntax, nesting: number): number;
  freeDiffer(differ: number): void;
  differUnits(differ: number, count: number): Step;
  differBytes(differ: number, count: number): Step;
  differEnd(differ: number, ending: Ending): Step;
  differNext(differ: number): Step;
};

const enum InString {
  No,
  /** Its `add` waits for the text that the same delta holds. */
  Begun,
  Added,
}

const UNITS_PER_PIECE = Size.Input / 2;

/** The string of each key that an instance remembers. */
const keysByCore = new WeakMap<Core, string[]>();

export class Differ extends Builder implements JsonDiffer {
  private readonly core = currentCore();
  private readonly exports = this.core.exports as unknown as Exports;
  private readonly knownKeys: string[] = keysByCore.get(this.core) ?? Array(KeySlot.Count + 1).fill("");
  /** Its address in the core, or 0 once it is freed. */
  private address = 0;
  private inString = InString.No;
  /** High surrogates at the end of the open string. */
  private halves = "";
  private failure: Pick<JsonResult, "problem" | "offset"> | undefined;

  constructor(repair: boolean, nesting: number) {
    super();
    keysByCore.set(this.core, this.knownKeys);
    try {
      this.address = this.exports.createDiffer(repair ? Syntax.Repairs : Syntax.Json, nesting);
    } catch (error) {
      throw this.core.explain(error);
    }
    this.core.refresh();
  }

  push(delta: Chunk): JsonPatch[] {
    const isText = typeof delta === "string";
    if (!isText && !(ArrayBuffer.isView(delta) && delta[Symbol.toStringTag] === "Uint8Array"))
      throw new ToolsiftError("invalid-chunk", `A chunk must be a string or a Uint8Array, but is ${describe(delta)}.`);
    this.checkOpen();
    try {
      for (let from = 0; from < delta.length && this.failure === undefined; from += UNITS_PER_PIECE) {
        if (isText) this.pushText(delta.length > UNITS_PER_PIECE ? delta.slice(from, from + UNITS_PER_PIECE) : delta);
        else this.pushBytes(delta.length > UNITS_PER_PIECE ? delta.subarray(from, from + UNITS_PER_PIECE) : delta);
      }
    } catch (error) {
      throw this.abandon(error);
    }
    return this.takePatches();
  }

  finish(reason?: FinishReason): JsonResult {
    const stopped = chooses(reason, "The finish reason", "length", "stop");
    this.checkOpen();
    try {
      const ending = stopped ? Ending.Stop : reason ? Ending.Cut : Ending.None;
      if (!this.failure) this.read(this.exports.differEnd(this.address, ending), "");
    } catch (error) {
      throw this.abandon(error);
    }
    const isCut = this.isNested || this.inString !== InString.No || this.value === undefined;
    if (isCut && stopped) this.failure ??= { problem: "the value is unfinished", offset: this.word(DifferWord.Offset) };
    const status = this.failure ? "malformed" : isCut ? "truncated" : "complete";
    const repaired = status === "complete" && this.word(DifferWord.Repaired) !== 0;
    this.free();
    return { patches: this.takePatches(), status, repaired, ...this.failure };
  }

  free(): void {
    if (this.address) this.exports.freeDiffer(this.address);
    this.address = 0;
  }

  private abandon(error: unknown): unknown {
    this.free();
    return this.core.explain(error);
  }

  private checkOpen(): void {
    if (this.address === 0) throw new ToolsiftError("finished", "This differ has finished. Create one for each value.");
  }

  private pushText(text: string): void {
    const units = this.core.inputUnits;
    for (let at = 0; at < text.length; at++) units[at] = text.charCodeAt(at);
    const step = this.exports.differUnits(this.address, text.length);
    if (step === Step.Passed) this.append(text);
    else this.read(step, text);
  }

  private pushBytes(bytes: Uint8Array): void {
    this.core.inputBytes.set(bytes);
    this.read(this.exports.differBytes(this.address, bytes.length), "");
  }

  private read(first: Step, chunk: string): void {
    let text = "";
    for (let step = first; ; step = this.exports.differNext(this.address)) {
      const kind: Step = step & StepBits.Mask;
      const detail = step >> StepBits.DetailShift;
      if (kind === Step.More) break;
      switch (kind) {
        case Step.BeginObject:
        case Step.BeginArray:
          this.open(kind === Step.BeginArray);
          break;
        case Step.End:
          this.close();
          break;
        case Step.BeginString:
          this.inString = InString.Begun;
          break;
        case Step.Text:
          text +=
            this.halves + (detail ? chunk.slice(detail - 1, detail - 1 + this.word(DifferWord.Length)) : this.text());
          this.halves = "";
          break;
        case Step.Halves:
          this.halves += this.text();
          break;
        case Step.EndString:
          this.showString(text + this.halves);
          this.settle();
          text = this.halves = "";
          this.inString = InString.No;
          break;
        case Step.Key:
          this.key = this.knownKeys[detail] = this.text();
          break;
        case Step.KnownKey:
          this.key = this.knownKeys[detail] as string;
          break;
        case Step.Number:
          this.addScalar(Number(this.text()));
          break;
        case Step.Failed:
          this.failure = { problem: describeProblem(detail), offset: this.word(DifferWord.Offset) };
          break;
        default:
          this.addScalar(kind === Step.Null ? null : kind === Step.True);
      }
      if (step & StepBits.Last || kind === Step.Failed) break;
    }
    this.showString(text);
    this.core.refresh();
  }

  private showString(text: string): void {
    if (this.inString === InString.Begun) {
      this.inString = InString.Added;
      this.beginString(text);
    } else if (text !== "") this.append(text);
  }

  private word(index: DifferWord): number {
    this.core.refresh();
    return (this.core.words[(this.address >>> 2) + index] as number) >>> 0;
  }

  /** The latest step's text. */
  private text(): string {
    return this.core.text(this.word(DifferWord.Text) >>> 1, this.word(DifferWord.Length));
  }
}
