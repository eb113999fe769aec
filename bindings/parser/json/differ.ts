/** The differ: turns the changes that the core reads into a value, and into patches. */
import { Dialect } from "../../../assembly/abi/dialect.js";
import { Change, ChangeBits, DifferWord, KeySlot } from "../../../assembly/abi/differ.js";
import { Ending } from "../../../assembly/abi/options.js";
import { Size } from "../../../assembly/abi/results.js";
import { choice } from "../../shared/checks.js";
import { checkChunk } from "../../shared/chunks.js";
import { ToolsiftError } from "../../shared/errors.js";
import type { Chunk, FinishReason } from "../../shared/events.js";
import { CoreDiffer } from "../wasm/differ.js";
import { describeProblem } from "../wasm/outcomes.js";
import { Builder } from "./builder.js";
import { shortDecimal } from "./decimal.js";
import type { JsonDiffer, JsonPatch, JsonResult, JsonValue } from "./types.js";

/** Those of one push, if there are any yet. */
type Patches = JsonPatch[] | undefined;

const UNITS_PER_PIECE = Size.Input / 2;

export class Differ implements Omit<JsonDiffer, typeof Symbol.dispose> {
  readonly builder = new Builder();
  /** Undefined once it is freed, so that a finished differ does not keep the instance's memory alive. */
  private stream: CoreDiffer | undefined;
  private inString = false;
  /** High surrogates at the end of the open string. */
  private halves = "";
  private failure: Pick<JsonResult, "problem" | "offset"> | undefined;

  constructor(repair: boolean, nesting: number) {
    this.stream = new CoreDiffer(repair ? Dialect.Repairs : Dialect.Json, nesting);
  }

  get value(): JsonValue | undefined {
    return this.builder.value;
  }

  snapshot(): JsonValue | undefined {
    return this.builder.snapshot();
  }

  push(delta: Chunk): JsonPatch[] {
    const { stream } = this;
    if (stream === undefined) throw finished();
    try {
      const isShort = typeof delta === "string" && delta.length > 0 && delta.length <= UNITS_PER_PIECE;
      return (isShort ? this.pushText(stream, delta, undefined) : this.pushPieces(stream, delta)) ?? [];
    } catch (error) {
      throw this.abandon(stream, error);
    }
  }

  finish(reason?: FinishReason): JsonResult {
    const { stream } = this;
    const stopped = choice("The finish reason", reason, ["length", "stop"]) === "stop";
    if (stream === undefined) throw finished();
    let patches: Patches;
    try {
      const ending = stopped ? Ending.Stop : reason ? Ending.Cut : Ending.None;
      if (!this.failure) patches = this.read(stream, stream.end(ending), "", undefined);
    } catch (error) {
      throw this.abandon(stream, error);
    }
    const isCut = this.builder.depth > 0 || this.inString || this.value === undefined;
    if (isCut && stopped && !this.failure) this.fail(stream, "the value is unfinished");
    const status = this.failure ? "malformed" : isCut ? "truncated" : "complete";
    const repaired = status === "complete" && stream.word(DifferWord.Repaired) !== 0;
    this.dispose();
    return { patches: patches ?? [], status, repaired, ...this.failure };
  }

  dispose(): void {
    this.stream?.free();
    this.stream = undefined;
  }

  [Symbol.dispose ?? Symbol.for("Symbol.dispose")](): void {
    this.dispose();
  }

  /** Frees a stream that an error has left half read, and returns what to throw. A wrong chunk has not been read. */
  private abandon(stream: CoreDiffer, error: unknown): unknown {
    if (!(error instanceof ToolsiftError)) this.dispose();
    return stream.explain(error);
  }

  private fail(stream: CoreDiffer, problem: string): void {
    this.failure = { problem, offset: stream.word(DifferWord.Offset) };
  }

  private pushPieces(stream: CoreDiffer, delta: Chunk): Patches {
    checkChunk(delta);
    let patches: Patches;
    for (let from = 0; from < delta.length && !this.failure; from += UNITS_PER_PIECE) {
      const to = from + UNITS_PER_PIECE;
      if (typeof delta === "string") patches = this.pushText(stream, delta.slice(from, to), patches);
      else {
        const bytes = delta.length > UNITS_PER_PIECE ? delta.subarray(from, to) : delta;
        patches = this.read(stream, stream.pushBytes(bytes), "", patches);
      }
    }
    return patches;
  }

  private pushText(stream: CoreDiffer, text: string, patches: Patches): Patches {
    if (this.failure !== undefined) return patches;
    const change = stream.pushText(text);
    if (change === Change.Passed) return collect(patches, this.builder.append(text));
    // Half the tokens of small objects complete nothing.
    return change === (Change.More | ChangeBits.Last) ? patches : this.read(stream, change, text, patches);
  }

  private read(stream: CoreDiffer, first: Change, chunk: string, earlier: Patches): Patches {
    const { builder } = this;
    let patches = earlier;
    // A string's text is gathered, so that one patch holds all that the chunk has of it.
    let text = "";
    let begins = false;
    for (let change = first; ; change = stream.next()) {
      const kind: Change = change & ChangeBits.Mask;
      const detail = change >> ChangeBits.DetailShift;
      const isLast = (change & ChangeBits.Last) !== 0;
      let patch: JsonPatch | undefined;
      switch (kind) {
        case Change.BeginObject:
        case Change.BeginArray:
          patch = builder.open(kind === Change.BeginArray);
          break;
        case Change.End:
          patch = builder.close();
          break;
        case Change.Key:
          builder.key = stream.text();
          if (detail !== KeySlot.None) stream.knownKeys[detail] = builder.key;
          break;
        case Change.KnownKey:
          builder.key = stream.knownKeys[detail] as string;
          break;
        case Change.Number:
          patch = builder.add(stream.readUnits(shortDecimal) ?? Number(stream.text()));
          break;
        case Change.True:
        case Change.False:
        case Change.Null:
          patch = builder.add(kind === Change.Null ? null : kind === Change.True);
          break;
        case Change.BeginString:
          begins = this.inString = true;
          break;
        case Change.Halves:
          this.halves += stream.text();
          break;
        case Change.Text:
        case Change.EndString:
          if (this.halves !== "") text += this.halves;
          this.halves = "";
          if (kind === Change.EndString) this.inString = false;
          else text += detail ? chunk.slice(detail - 1, detail - 1 + stream.word(DifferWord.Length)) : stream.text();
          break;
        case Change.Failed:
          this.fail(stream, describeProblem(detail));
      }
      if (isLast || kind === Change.EndString) {
        if (begins) patch = builder.beginString(text);
        else if (text !== "") patch = builder.append(text);
        begins = false;
        text = "";
      }
      if (patch !== undefined) patches = collect(patches, patch);
      if (kind >= Change.EndString) patches = collect(patches, builder.settle());
      if (isLast) break;
    }
    return patches;
  }
}

const finished = (): ToolsiftError =>
  new ToolsiftError("finished", "This differ has finished, or was disposed. Create one for each value.");

/** Most pushes give one or two patches, and `push` would make room for seventeen. */
function collect(patches: Patches, patch: JsonPatch): JsonPatch[] {
  if (patches === undefined) return [patch];
  if (patches.length === 1) return [patches[0] as JsonPatch, patch];
  patches.push(patch);
  return patches;
}
