/**
 * Sends a reply's ordinary frames through a lane in the core, where a token never becomes a string, and every other
 * frame down the general path. After each of those it learns the frame's shape, and asks to open a lane.
 *
 * While a lane is open the core is ahead of the reply, so `stop` must come before anything else uses that.
 */
import { Kind } from "../../../assembly/abi/results.js";
import { Hole } from "../../../assembly/abi/transcoder.js";
import type { Parser } from "../../parser/interface.js";
import { EventStream } from "../../parser/parser.js";
import { Lane, MOST_SHAPE_BYTES, packShape, WINDOW_BYTES } from "../../parser/wasm/lane.js";
import { type DeltaFrame, escapeSeparators, type Outlet } from "../../protocols/encoder.js";
import type { Event } from "../../shared/events.js";
import type { Outbox } from "../outbox.js";
import type { BodyStage } from "../upstream/body.js";
import { guessShape, learnShape, type ProseShape } from "./shapes.js";

/** All that lanes know of the reply that they serve. */
export interface Lender {
  readonly ended: boolean;
  /** The general path. */
  read(chunk: Uint8Array | string): void;
  /** Lets a lane take the upstream's text or reasoning, if the reply's state allows that. */
  lend(type: ProseShape["type"]): Loan | undefined;
  takeBack(result: LaneResult): void;
}

export interface Loan {
  /** The parser that reads the text, if it needs one. */
  readonly parser: Parser | undefined;
  /** The raw text must be given back. */
  readonly needsOutput: boolean;
  /** Where the parser's output may go, for as long as it is of one kind. */
  readonly outlet: Outlet | undefined;
  /** The number of the client's next frame. */
  readonly counter: number;
}

export interface LaneResult {
  readonly type: ProseShape["type"];
  /** The upstream's frames that were read, and their raw text if the loan asked for it. */
  readonly frames: number;
  readonly output: string;
  /** The text that was sent, if the outlet asked for it, and the number of the client's next frame. */
  readonly sent: string;
  readonly counter: number;
  /** What the lane could not send by itself. */
  readonly events: Event[];
}

const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const KINDS = { text: Kind.Text, reasoning: Kind.Reasoning, call: Kind.Delta };

/** Some upstreams' frames never repeat, as with log probabilities. After this many in a row, it rests for some reads. */
const MOST_MISSES = 8;
const RESTING_READS = 64;

const utf8 = /* @__PURE__ */ new TextDecoder("utf-8", { ignoreBOM: true });

export class Lanes {
  #shape: ProseShape | undefined;
  #lane: Lane | undefined;
  #parser: EventStream | undefined;
  /** The start of a frame that a read ended in. */
  #partial: Uint8Array | undefined;
  /** The general path has the start of a line, and perhaps of a character. */
  #isMidLine = false;
  #hasGuessed = false;
  #misses = 0;
  #restingReads = 0;
  /** The client's frame that was last packed. */
  #frame: DeltaFrame | undefined;
  #packedFrame: Uint8Array | undefined;

  constructor(
    private readonly stage: BodyStage,
    private readonly lender: Lender,
    private readonly outbox: Outbox,
  ) {}

  push(given: Uint8Array): void {
    const bytes = this.#partial ? this.#afterPartial(this.#partial, given) : given;
    const { length } = bytes;
    for (let at = 0; at < length; ) {
      const lane = this.#lane;
      if (lane) {
        const window = at === 0 && length <= WINDOW_BYTES ? bytes : bytes.subarray(at, at + WINDOW_BYTES);
        this.outbox.addBytes(lane.transcode(window));
        if (lane.mustClose) {
          this.#close();
          this.#open();
        }
        if (lane.consumed > 0) {
          at += lane.consumed;
          this.#misses = 0;
          continue;
        }
      }
      at += this.#readSlowly(bytes.subarray(at));
    }
  }

  /** Gives the general path everything that is pending, because something other than bytes comes next. */
  stop(): void {
    this.#close();
    const partial = this.#partial;
    this.#shape = this.#partial = undefined;
    if (partial) this.#readBytes(partial);
  }

  dispose(): void {
    this.#lane?.close();
    this.#lane = this.#shape = this.#partial = undefined;
  }

  /** Opens a lane, if the frames have a shape and the reply can do without them. */
  #open(): void {
    const shape = this.#shape;
    const loan = shape && this.lender.lend(shape.type);
    if (!loan) return;
    const { parser: stream, outlet, counter, needsOutput } = loan;
    if (stream && !(stream instanceof EventStream)) return;
    const output = outlet?.frame && this.#packed(outlet.frame);
    const sends = outlet && (output || !outlet.frame) ? KINDS[outlet.kind] : Kind.None;
    if (!stream && sends === Kind.None) return;
    this.#parser = stream;
    const logsSent = outlet?.needsText === true;
    this.#lane = new Lane({ stream, input: shape.packed, output, sends, counter, logsSent, logsRead: needsOutput });
  }

  #close(): void {
    const lane = this.#lane;
    if (!lane) return;
    this.#lane = undefined;
    const { type } = this.#shape as ProseShape;
    const { sent, read, frames, counter } = lane.close();
    let events: Event[] = [];
    if (lane.leftover) {
      const { result, piece, rest } = lane.leftover;
      const parser = this.#parser;
      events = parser ? parser.settle(result, piece) : [{ type, text: piece + rest }];
      if (parser && rest !== "") events = events.concat(parser.push(rest));
    }
    this.lender.takeBack({ type, frames, output: read, sent, counter, events });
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
    if (lineEnd < 0 || this.#restingReads > 0 || this.lender.ended) {
      if (this.#restingReads > 0) this.#restingReads--;
      this.#misses = 0;
      this.#readBytes(bytes);
      return bytes.length;
    }
    const frame = bytes.subarray(0, afterBlankLine(bytes, lineEnd + 1));
    if (this.#isMidLine) this.#readBytes(frame);
    else {
      const text = utf8.decode(frame);
      this.lender.read(text);
      if (frame.length < MOST_SHAPE_BYTES && this.stage.isPlain() && this.stage.endedFrame(text))
        this.#shape = this.#shapeAfter(text);
    }
    this.#open();
    return frame.length;
  }

  #readBytes(bytes: Uint8Array): void {
    this.#isMidLine = bytes.at(-1) !== LINE_FEED;
    this.lender.read(bytes);
  }

  #shapeAfter(frame: string): ProseShape | undefined {
    const guess = this.#hasGuessed ? undefined : guessShape(frame);
    this.#hasGuessed = true;
    return guess ?? learnShape(frame);
  }

  #afterPartial(partial: Uint8Array, bytes: Uint8Array): Uint8Array {
    const joined = new Uint8Array(partial.length + bytes.length);
    joined.set(partial);
    joined.set(bytes, partial.length);
    this.#partial = undefined;
    return joined;
  }

  #packed(frame: DeltaFrame): Uint8Array | undefined {
    if (frame !== this.#frame) {
      const { beforeNumber, beforeText, afterText } = frame;
      const start = beforeNumber === undefined ? [] : [beforeNumber, Hole.Integer];
      this.#packedFrame = packShape([...start, escapeSeparators(beforeText), Hole.Text, afterText]);
    }
    this.#frame = frame;
    return this.#packedFrame;
  }
}

/** The end of the blank line that starts at `at`, or `at` if none does. */
function afterBlankLine(bytes: Uint8Array, at: number): number {
  const lineFeed = bytes[at] === RETURN ? at + 1 : at;
  return bytes[lineFeed] === LINE_FEED ? lineFeed + 1 : at;
}
