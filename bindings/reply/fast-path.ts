/**
 * Sends a reply's ordinary frames through the core, where a token never becomes a string, and every other frame down
 * the general path. After each of those it learns the frame's shape, and opens a lane if the reply's state allows one.
 *
 * While a lane is open the core is ahead of the translation, so it must be closed before anything else uses that.
 */
import { Kind } from "../../assembly/abi/results.js";
import {
  type FrameShape,
  Lane,
  type Leftover,
  MOST_SHAPE_BYTES,
  packShape,
  WINDOW_BYTES,
} from "../parser/wasm/lane.js";
import type { Outbox } from "./outbox.js";
import type { Translation } from "./translation.js";
import type { BodyStage } from "./upstream/body.js";
import { type ProseShape, ShapeLearner } from "./upstream/shapes.js";

const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const KINDS = { text: Kind.Text, reasoning: Kind.Reasoning, call: Kind.Delta };

/** Some upstreams' frames never repeat, as with log probabilities. After this many in a row, it rests for some reads. */
const MOST_MISSES = 8;
const RESTING_READS = 64;

const utf8 = /* @__PURE__ */ new TextDecoder("utf-8", { ignoreBOM: true });

export class FastPath {
  readonly #learner = new ShapeLearner();
  #shape: ProseShape | undefined;
  #lane: Lane | undefined;
  /** The start of a frame that a read ended in. */
  #partial: Uint8Array | undefined;
  #misses = 0;
  #restingReads = 0;
  /** The shape of the client's frames that was last packed. */
  #outputShape: FrameShape | undefined;
  #output: Uint8Array | undefined;

  constructor(
    private readonly stage: BodyStage,
    private readonly translation: Translation,
    private readonly outbox: Outbox,
    /** The general path. */
    private readonly read: (bytes: Uint8Array) => void,
  ) {}

  push(given: Uint8Array): void {
    const bytes = this.#partial ? this.#afterPartial(this.#partial, given) : given;
    const { length } = bytes;
    for (let at = 0; at < length; ) {
      const lane = this.#lane;
      if (lane) {
        const window = at === 0 && length <= WINDOW_BYTES ? bytes : bytes.subarray(at, at + WINDOW_BYTES);
        this.outbox.addBytes(lane.transcode(window));
        if (lane.leftover) this.#settle(lane.leftover);
        if (lane.consumed > 0) {
          at += lane.consumed;
          this.#misses = 0;
          continue;
        }
      }
      at += this.#readSlowly(bytes.subarray(at));
    }
  }

  /** Brings the translation up to date, so that something else may use it. */
  pause(): void {
    const lane = this.#lane;
    if (!lane) return;
    this.#lane = undefined;
    const { sent, counter } = lane.close();
    this.translation.absorb(sent, counter);
  }

  /** Opens a lane, if the frames have a shape and the translation can do without them. */
  #resume(): void {
    this.outbox.addText(this.translation.take());
    const shape = this.#shape;
    const bypass = shape && this.translation.bypass(shape.type);
    if (!bypass) return;
    const { stream, outlet } = bypass;
    const output = outlet?.shape && this.#packed(outlet.shape);
    const sends = outlet && (output || !outlet.shape) ? KINDS[outlet.kind] : Kind.None;
    if (!stream && sends === Kind.None) return;
    const { counter } = this.translation;
    this.#lane = new Lane({ stream, input: shape.packed, output, sends, counter, logs: outlet?.needsText === true });
  }

  /** Gives the general path everything that is pending, because something other than bytes comes next. */
  stop(): void {
    this.pause();
    const partial = this.#partial;
    this.#shape = this.#partial = undefined;
    if (partial) this.read(partial);
  }

  #settle({ result, piece, rest }: Leftover): void {
    const { type } = this.#shape as ProseShape;
    this.pause();
    this.translation.settle(type, result, piece, rest);
    this.#resume();
  }

  /** Deals with bytes that no lane takes, up to the end of their first frame. Returns how many that was. */
  #readSlowly(bytes: Uint8Array): number {
    const lineEnd = bytes.indexOf(LINE_FEED);
    if (this.#lane && lineEnd < 0 && bytes.length < MOST_SHAPE_BYTES && !bytes.includes(RETURN)) {
      // The general path could do nothing with half a line either. It is copied, since the caller may reuse its buffer.
      this.#partial = new Uint8Array(bytes);
      return bytes.length;
    }
    this.stop();
    if (++this.#misses > MOST_MISSES) {
      this.#misses = 0;
      this.#restingReads = RESTING_READS;
    }
    if (lineEnd < 0 || this.#restingReads > 0 || this.translation.ended) {
      if (this.#restingReads > 0) this.#restingReads--;
      this.#misses = 0;
      this.read(bytes);
      return bytes.length;
    }
    const frame = bytes.subarray(0, afterBlankLine(bytes, lineEnd + 1));
    this.read(frame);
    if (frame.length < MOST_SHAPE_BYTES && this.stage.isPlain()) {
      const text = utf8.decode(frame);
      if (this.stage.endedFrame(text)) this.#shape = this.#learner.learn(text);
    }
    this.#resume();
    return frame.length;
  }

  #afterPartial(partial: Uint8Array, bytes: Uint8Array): Uint8Array {
    const joined = new Uint8Array(partial.length + bytes.length);
    joined.set(partial);
    joined.set(bytes, partial.length);
    this.#partial = undefined;
    return joined;
  }

  #packed(shape: FrameShape): Uint8Array | undefined {
    if (shape !== this.#outputShape) this.#output = packShape(shape);
    this.#outputShape = shape;
    return this.#output;
  }
}

/** The end of the blank line that starts at `at`, or `at` if none does. */
function afterBlankLine(bytes: Uint8Array, at: number): number {
  const lineFeed = bytes[at] === RETURN ? at + 1 : at;
  return bytes[lineFeed] === LINE_FEED ? lineFeed + 1 : at;
}
