/** One JSON stream in the core: copies deltas in, and pulls the steps that build the value. */
import { DifferWord, KeySlot, Step, StepBits } from "../../assembly/differ-layout.js";
import { Ending, Size, Syntax } from "../../assembly/layout.js";
import { choice } from "../shared/checks.js";
import { checkChunk } from "../shared/chunks.js";
import { ToolsiftError } from "../shared/errors.js";
import type { Chunk, FinishReason } from "../shared/events.js";
import { type Core, currentCore } from "../wasm/instance.js";
import { describeProblem } from "../wasm/problems.js";
import { Builder } from "./builder.js";
import { shortDecimal } from "./decimal.js";
import type { JsonDiffer, JsonPatch, JsonResult, JsonValue } from "./types.js";

/** As in assembly/differ.ts. */
type Exports = {
  createDiffer(syntax: Syntax, nesting: number): number;
  freeDiffer(differ: number): void;
  differUnits(differ: number, count: number): Step;
  differBytes(differ: number, count: number): Step;
  differEnd(differ: number, ending: Ending): Step;
  differNext(differ: number): Step;
};

/** Those of one push, if there are any yet. */
type Patches = JsonPatch[] | undefined;

const UNITS_PER_PIECE = Size.Input / 2;

/** The string of each key that an instance remembers. */
const keysByCore = new WeakMap<Core, string[]>();

export class Differ implements JsonDiffer {
  readonly builder = new Builder();
  private readonly core = currentCore();
  private readonly exports = this.core.exports as unknown as Exports;
  private readonly knownKeys: string[] = keysByCore.get(this.core) ?? Array(KeySlot.Count).fill("");
  /** Its address in the core, or 0 once it is freed. */
  private address = 0;
  private inString = false;
  /** High surrogates at the end of the open string. */
  private halves = "";
  private failure: Pick<JsonResult, "problem" | "offset"> | undefined;

  constructor(repair: boolean, nesting: number) {
    keysByCore.set(this.core, this.knownKeys);
    try {
      this.address = this.exports.createDiffer(repair ? Syntax.Repairs : Syntax.Json, nesting);
    } catch (error) {
      throw this.core.explain(error);
    }
    this.core.refresh();
  }

  get value(): JsonValue | undefined {
    return this.builder.value;
  }

  snapshot(): JsonValue | undefined {
    return this.builder.snapshot();
  }

  push(delta: Chunk): JsonPatch[] {
    if (this.address === 0) throw finished();
    try {
      const isToken = typeof delta === "string" && delta.length > 0 && delta.length <= UNITS_PER_PIECE;
      return (isToken ? this.pushText(delta, undefined) : this.pushPieces(delta)) ?? [];
    } catch (error) {
      throw this.abandon(error);
    }
  }

  finish(reason?: FinishReason): JsonResult {
    const stopped = choice("The finish reason", reason, ["length", "stop"]) === "stop";
    if (this.address === 0) throw finished();
    let patches: Patches;
    try {
      const ending = stopped ? Ending.Stop : reason ? Ending.Cut : Ending.None;
      if (!this.failure) patches = this.read(this.exports.differEnd(this.address, ending), "", undefined);
    } catch (error) {
      throw this.abandon(error);
    }
    const isCut = this.builder.depth > 0 || this.inString || this.value === undefined;
    if (isCut && stopped && !this.failure) this.fail("the value is unfinished");
    const status = this.failure ? "malformed" : isCut ? "truncated" : "complete";
    const repaired = status === "complete" && this.word(DifferWord.Repaired) !== 0;
    this.free();
    return { patches: patches ?? [], status, repaired, ...this.failure };
  }

  free(): void {
    if (this.address) this.exports.freeDiffer(this.address);
    this.address = 0;
  }

  /** Frees a stream that an error has left half read, and returns what to throw. A wrong chunk has not been read. */
  private abandon(error: unknown): unknown {
    if (!(error instanceof ToolsiftError)) this.free();
    return this.core.explain(error);
  }

  private fail(problem: string): void {
    this.failure = { problem, offset: this.word(DifferWord.Offset) };
  }

  private pushPieces(delta: Chunk): Patches {
    checkChunk(delta);
    let patches: Patches;
    for (let from = 0; from < delta.length && !this.failure; from += UNITS_PER_PIECE) {
      const to = from + UNITS_PER_PIECE;
      if (typeof delta === "string") patches = this.pushText(delta.slice(from, to), patches);
      else {
        const bytes = delta.length > UNITS_PER_PIECE ? delta.subarray(from, to) : delta;
        this.core.inputBytes.set(bytes);
        patches = this.read(this.exports.differBytes(this.address, bytes.length), "", patches);
      }
    }
    return patches;
  }

  private pushText(text: string, patches: Patches): Patches {
    if (this.failure !== undefined) return patches;
    const units = this.core.inputUnits;
    for (let at = 0; at < text.length; at++) units[at] = text.charCodeAt(at);
    const step = this.exports.differUnits(this.address, text.length);
    if (step === Step.Passed) return collect(patches, this.builder.append(text));
    if (step !== (Step.More | StepBits.Last)) return this.read(step, text, patches);
    // Half the tokens of small objects complete nothing.
    this.core.refresh();
    return patches;
  }

  private read(first: Step, chunk: string, earlier: Patches): Patches {
    const { builder } = this;
    let patches = earlier;
    // A string's text is gathered, so that one patch holds all that the chunk has of it.
    let text = "";
    let begins = false;
    for (let step = first; ; step = this.exports.differNext(this.address)) {
      const kind: Step = step & StepBits.Mask;
      const detail = step >> StepBits.DetailShift;
      const isLast = (step & StepBits.Last) !== 0;
      let patch: JsonPatch | undefined;
      switch (kind) {
        case Step.BeginObject:
        case Step.BeginArray:
          patch = builder.open(kind === Step.BeginArray);
          break;
        case Step.End:
          patch = builder.close();
          break;
        case Step.Key:
          builder.key = this.text();
          if (detail !== KeySlot.None) this.knownKeys[detail] = builder.key;
          break;
        case Step.KnownKey:
          builder.key = this.knownKeys[detail] as string;
          break;
        case Step.Number:
          patch = builder.add(this.number());
          break;
        case Step.True:
        case Step.False:
        case Step.Null:
          patch = builder.add(kind === Step.Null ? null : kind === Step.True);
          break;
        case Step.BeginString:
          begins = this.inString = true;
          break;
        case Step.Halves:
          this.halves += this.text();
          break;
        case Step.Text:
        case Step.EndString:
          if (this.halves !== "") text += this.halves;
          this.halves = "";
          if (kind === Step.EndString) this.inString = false;
          else text += detail ? chunk.slice(detail - 1, detail - 1 + this.word(DifferWord.Length)) : this.text();
          break;
        case Step.Failed:
          this.fail(describeProblem(detail));
      }
      if (isLast || kind === Step.EndString) {
        if (begins) patch = builder.beginString(text);
        else if (text !== "") patch = builder.append(text);
        begins = false;
        text = "";
      }
      if (patch !== undefined) patches = collect(patches, patch);
      if (kind >= Step.EndString) patches = collect(patches, builder.settle());
      if (isLast) break;
    }
    this.core.refresh();
    return patches;
  }

  private number(): number {
    const start = this.word(DifferWord.Text) >>> 1;
    return shortDecimal(this.core.units, start, this.word(DifferWord.Length)) ?? Number(this.text());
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

const finished = (): ToolsiftError =>
  new ToolsiftError("finished", "This differ has finished. Create one for each value.");

/** Most pushes give one or two patches, and `push` would make room for seventeen. */
function collect(patches: Patches, patch: JsonPatch): JsonPatch[] {
  if (patches === undefined) return [patch];
  if (patches.length === 1) return [patches[0] as JsonPatch, patch];
  patches.push(patch);
  return patches;
}
