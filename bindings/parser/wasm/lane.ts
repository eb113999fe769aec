/** A lane in the core: one reply's way from an upstream's frames, through its parser, to a client's frames. */
import { Kind } from "../../../assembly/abi/results.js";
import { Area, Lane as Field, Hole, Most, Segment, UNFINISHED } from "../../../assembly/abi/transcoder.js";
import { currentInstance, type Instance } from "./instance.js";
import type { CoreStream } from "./stream.js";

/** The functions of assembly/transcoder/index.ts. */
interface LaneExports {
  createLane(shapeBytes: number, logsSent: number, logsRead: number): number;
  freeLane(lane: number): number;
  transcode(lane: number, length: number): number;
}

/** A frame as the text that never changes, with holes between: `['data: {"text":"', Hole.Text, '"}\n\n']`. */
export type FrameShape = readonly (string | Hole)[];

/** The most bytes of frames that a lane reads at a time. */
export const WINDOW_BYTES: number = Most.Frames;

/** The most bytes in a shape. */
export const MOST_SHAPE_BYTES: number = Most.Shape;

const utf8 = /* @__PURE__ */ new TextEncoder();
const scratch = /* @__PURE__ */ new Uint8Array(Most.Shape);

/** A shape as the core takes it, or `undefined` if it is too long. Strings and holes must alternate. */
export function packShape(shape: FrameShape): Uint8Array | undefined {
  let at = 0;
  for (let part = 0; part < shape.length; part += 2) {
    const run = shape[part] as string;
    const { read, written } = utf8.encodeInto(run, scratch.subarray(at + Segment.HeaderBytes));
    if (read < run.length || at + Segment.HeaderBytes > scratch.length) return undefined;
    scratch[at + Segment.Length] = written;
    scratch[at + Segment.Length + 1] = written >> 8;
    scratch[at + Segment.Hole] = (shape[part + 1] as Hole | undefined) ?? Hole.None;
    scratch[at + Segment.Hole + 1] = 0;
    at += Segment.HeaderBytes + written;
  }
  return scratch.slice(0, at);
}

export interface LaneSettings {
  /** The parser, unless the text needs none. */
  readonly stream: CoreStream | undefined;
  /** Packed shapes. With no `output`, what is sent only goes into the log. */
  readonly input: Uint8Array;
  readonly output: Uint8Array | undefined;
  /** The kind of piece that the core may send by itself. */
  readonly sends: Kind;
  /** The number of the next frame. */
  readonly counter: number;
  /** Whether to keep the text that is sent, and the raw text that is read. */
  readonly logsSent: boolean;
  readonly logsRead: boolean;
}

/** What the core left undone: the parser's result for a piece of text, and the text after it, still to be parsed. */
export interface Leftover {
  readonly result: Kind;
  readonly piece: string;
  readonly rest: string;
}

/** Making a view costs as much as the core's work on a frame, so each instance keeps those of its short outputs. */
const keptViews = /* @__PURE__ */ new WeakMap<Instance, { memory: Uint8Array; outputs: Uint8Array[] }>();
const MOST_KEPT_VIEW_BYTES = 1024;
const NOTHING = /* @__PURE__ */ new Uint8Array(0);

function viewsOf(instance: Instance) {
  let views = keptViews.get(instance);
  // When memory grows, a view of it is emptied.
  if (!views?.memory.length) {
    views = {
      memory: new Uint8Array(instance.words.buffer),
      outputs: views?.outputs ?? new Array(MOST_KEPT_VIEW_BYTES),
    };
    keptViews.set(instance, views);
  }
  return views;
}

export class Lane {
  /** Bytes that the last `transcode` used. They are whole frames. */
  consumed = 0;
  /** A log is full, or there is a leftover. */
  mustClose = false;
  /** Once this is set, the stream must be given its result before anything else uses the core. */
  leftover: Leftover | undefined = undefined;
  private readonly stream: CoreStream | undefined;
  private readonly instance: Instance;
  private readonly core: LaneExports;
  private readonly address: number;
  private readonly views: Uint8Array[];

  constructor({ stream, input, output, sends, counter, logsSent, logsRead }: LaneSettings) {
    const instance = stream?.instance ?? currentInstance();
    this.stream = stream;
    this.instance = instance;
    this.core = instance.exports as typeof instance.exports & LaneExports;
    try {
      const shapeBytes = input.length + (output?.length ?? 0);
      this.address = this.core.createLane(shapeBytes, Number(logsSent), Number(logsRead)) >>> 0;
    } catch (error) {
      throw instance.explain(error);
    }
    instance.refresh();
    const inputAt = this.address + Field.Words * 4;
    const outputAt = inputAt + input.length;
    const { memory, outputs } = viewsOf(instance);
    this.views = outputs;
    memory.set(input, inputAt);
    if (output) memory.set(output, outputAt);
    this.set(Field.Stream, stream?.address ?? 0);
    this.set(Field.Sends, sends);
    this.set(Field.OutputShape, output ? outputAt : 0);
    this.set(Field.Counter, counter);
    this.set(Field.Frames, 0);
    this.set(Field.Result, Kind.None);
  }

  /** Takes up to `WINDOW_BYTES`. Returns the client's bytes, which last only until the core is next used. */
  transcode(frames: Uint8Array): Uint8Array {
    const { instance } = this;
    instance.inputBytes.set(frames);
    let written: number;
    try {
      written = this.core.transcode(this.address, frames.length);
    } catch (error) {
      throw this.stream?.abandon(instance, error) ?? instance.explain(error);
    }
    instance.refresh();
    this.consumed = frames.length;
    if (written === UNFINISHED) written = this.readUnfinished();
    if (written === 0) return NOTHING;
    if (written >= MOST_KEPT_VIEW_BYTES) return this.viewOf(written);
    let view = this.views[written];
    if (view === undefined || view.length !== written) this.views[written] = view = this.viewOf(written);
    return view;
  }

  /** Frees the lane. Returns its logs, how many frames it read, and the number of the next frame to write. */
  close(): { sent: string; read: string; frames: number; counter: number } {
    const frames = this.get(Field.Frames);
    const counter = this.get(Field.Counter);
    const lengths = this.core.freeLane(this.address);
    const sentEnd = lengths & 0xffff;
    return { sent: this.units(0, sentEnd), read: this.units(sentEnd, sentEnd + (lengths >> 16)), frames, counter };
  }

  private readUnfinished(): number {
    this.consumed = this.get(Field.Consumed);
    const result: Kind = this.get(Field.Result);
    if (result !== Kind.None) {
      const end = this.get(Field.PieceEnd);
      const piece = this.units(this.get(Field.PieceStart), end);
      this.leftover = { result, piece, rest: this.units(end, this.get(Field.UnitsEnd)) };
    }
    this.mustClose = result !== Kind.None || this.get(Field.IsFull) === 1;
    return this.get(Field.Written);
  }

  private viewOf(written: number): Uint8Array {
    return this.instance.inputBytes.subarray(Area.Output, Area.Output + written);
  }

  private units(start: number, end: number): string {
    return this.instance.text(((this.instance.inputBytes.byteOffset + Area.Units) >>> 1) + start, end - start);
  }

  private get(field: Field): number {
    return this.instance.words[(this.address >>> 2) + field] as number;
  }

  private set(field: Field, value: number): void {
    this.instance.words[(this.address >>> 2) + field] = value;
  }
}
