/**
 * The WASM instance that streams share. One that has grown large is retired: new streams start on a fresh one, and
 * the garbage collector takes the old one with its last parser. So abandoned streams and a huge one leave nothing
 * behind, with or without `FinalizationRegistry`.
 */

import core, { instanceOf } from "#wasm";
import { Size } from "../../../assembly/abi/results.js";
import { describe, ToolsiftError } from "../../shared/errors.js";
import type { Program } from "../compiler/index.js";
import type { Exports } from "./exports.js";

/** Node's `Buffer` copies UTF-16 both ways at memory speed. The web's encoder knows only UTF-8. */
interface NodeBuffer {
  ucs2Write(text: string, offset: number, mostBytes: number): number;
  ucs2Slice(from: number, to: number): string;
}

const nodeBuffers = () => {
  const { Buffer } = globalThis as { Buffer?: { prototype: Partial<NodeBuffer>; from(...of: unknown[]): unknown } };
  return Buffer?.prototype.ucs2Write && Buffer.prototype.ucs2Slice ? Buffer : undefined;
};

const RETIRE_AT_BYTES = 16 << 20;
/** Tables raise that limit no further than this, so that vocabularies which nobody uses any more are freed too. */
const RETIRE_BY_BYTES = 128 << 20;
const UNITS_PER_PIECE = 4096;

let module: WebAssembly.Module | undefined;
let current: Instance | undefined;

export const currentInstance = (): Instance => (current ??= new Instance());

export class Instance {
  readonly exports = instantiate();
  /** The index of the mailbox in `words`. */
  readonly mailbox = this.exports.mailbox() >>> 2;
  words!: Int32Array;
  units!: Uint16Array;
  inputUnits!: Uint16Array;
  inputBytes!: Uint8Array;
  private buffer: NodeBuffer | undefined;
  private retireAt = RETIRE_AT_BYTES;
  private readonly programs = new WeakMap<Program, number>();

  constructor() {
    this.renewViews();
  }

  /** To be called after anything that may allocate, since growth empties the views. */
  refresh(): void {
    if (this.words.length === 0) this.renewViews();
  }

  /** Memory grows by doubling, so an instance retires just before it would outgrow its limit. */
  created(address: number): number {
    if (address >>> 0 > this.retireAt - (RETIRE_AT_BYTES >> 4)) this.retire();
    this.refresh();
    return address;
  }

  /** The address of a compiled format in this instance. */
  load(program: Program): number {
    let address = this.programs.get(program);
    if (address === undefined) {
      address = this.exports.allocate(program.words.byteLength) >>> 0;
      this.refresh();
      const start = address >>> 2;
      this.words.set(program.words, start);
      for (const at of program.pointers) this.words[start + at] = (program.words[at] as number) + address;
      this.programs.set(program, address);
    }
    return address;
  }

  /** Copies in a table that the next instance would need too, and so does not count towards retirement. */
  loadTable(bytes: Uint8Array): number {
    // Twice its size, since memory grows by doubling.
    this.retireAt = Math.min(this.retireAt + 2 * bytes.length, RETIRE_BY_BYTES);
    const address = this.exports.allocate(bytes.length) >>> 0;
    this.refresh();
    new Uint8Array(this.words.buffer).set(bytes, address);
    return address;
  }

  /**
   * Puts text in the input buffer as UTF-16, unless the encoder would be quicker. That is so only for long ASCII, which
   * one sample stands for: Chinese takes several times as long through UTF-8.
   */
  writeUnits(text: string): boolean {
    const { length } = text;
    if (length > Size.Short && this.buffer) this.buffer.ucs2Write(text, this.inputUnits.byteOffset, Size.Input);
    else if (length > Size.Short && text.charCodeAt(length >> 1) < 0x80) return false;
    else for (let at = 0, units = this.inputUnits; at < length; at++) units[at] = text.charCodeAt(at);
    return true;
  }

  /** The `length` UTF-16 units from the index `start` in `units`. */
  text(start: number, length: number): string {
    const u = this.units;
    const from = String.fromCharCode as (...units: (number | undefined)[]) => string;
    const i = start;
    // One call with a fixed number of arguments is several times quicker than a loop or a spread.
    switch (length) {
      case 0:
        return "";
      case 1:
        return from(u[i]);
      case 2:
        return from(u[i], u[i + 1]);
      case 3:
        return from(u[i], u[i + 1], u[i + 2]);
      case 4:
        return from(u[i], u[i + 1], u[i + 2], u[i + 3]);
      case 5:
        return from(u[i], u[i + 1], u[i + 2], u[i + 3], u[i + 4]);
      case 6:
        return from(u[i], u[i + 1], u[i + 2], u[i + 3], u[i + 4], u[i + 5]);
    }
    if (length <= 18) return this.text(start, 6) + this.text(start + 6, length - 6);
    if (this.buffer) return this.buffer.ucs2Slice(start * 2, (start + length) * 2);
    let text = "";
    for (let at = start, end = start + length; at < end; at += UNITS_PER_PIECE)
      text += from.apply(null, u.subarray(at, Math.min(at + UNITS_PER_PIECE, end)) as unknown as number[]);
    return text;
  }

  /** What to throw for an error from a call into the core. The core traps only when its memory cannot grow. */
  explain(error: unknown): unknown {
    this.refresh();
    if (!(error instanceof WebAssembly.RuntimeError)) return error;
    this.retire();
    return new ToolsiftError("out-of-memory", "The parser ran out of memory, and this stream has ended.", {
      cause: error,
    });
  }

  private retire(): void {
    if (current === this) current = undefined;
  }

  private renewViews(): void {
    const { buffer } = this.exports.memory;
    const input = this.exports.input();
    this.words = new Int32Array(buffer);
    this.units = new Uint16Array(buffer);
    this.inputUnits = new Uint16Array(buffer, input, Size.Input / 2);
    this.inputBytes = new Uint8Array(buffer, input, Size.Input);
    this.buffer = nodeBuffers()?.from(buffer) as NodeBuffer | undefined;
    if (buffer.byteLength > this.retireAt) this.retire();
  }
}

function instantiate(): Exports {
  try {
    // No `instanceof` here: an imported module may come from another realm, as in Next.js's edge sandbox.
    module ??= typeof core === "function" ? new WebAssembly.Module((core as () => BufferSource)()) : core;
    return instanceOf(module).exports as unknown as Exports;
  } catch (cause) {
    // By name, since the error may come from another realm too.
    throw (cause as Error).name === "RangeError" && module
      ? new ToolsiftError("out-of-memory", "There is no memory for another parser instance.", { cause })
      : new ToolsiftError("wasm-unavailable", `toolsift cannot load its core: ${whyUnavailable(cause)}`, { cause });
  }
}

/** A module with nothing but a function type that takes a vector. Only a runtime with SIMD finds it valid. */
const SIMD_PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 1, 123, 0];

function whyUnavailable(error: unknown): string {
  if (typeof WebAssembly === "undefined") return "this runtime has no WebAssembly. Turn it on, or use one that has it.";
  if (typeof core !== "function" && Object.prototype.toString.call(core) !== "[object WebAssembly.Module]")
    return `importing core.wasm gave ${describe(core)}, and no compiled module. Have the bundler leave that file to the runtime, or bundle without the workerd and edge-light conditions.`;
  const message = String(error);
  if (/content.security|CSP|unsafe-eval/i.test(message))
    return "the content security policy forbids WebAssembly. Add 'wasm-unsafe-eval' to its script-src.";
  if (/disallowed|embedder/i.test(message))
    return "this runtime does not compile WebAssembly from bytes. Bundle with the workerd or edge-light condition, or allow 'wasm-unsafe-eval'.";
  if (!WebAssembly.validate(new Uint8Array(SIMD_PROBE)))
    return `it needs WebAssembly with SIMD (Node 20, Chrome 91, Firefox 89, Safari 16.4 or later). ${message}`;
  return message;
}
