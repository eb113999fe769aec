// The transcoder: an upstream's frames in, a client's frame out, with no string in between. It handles only the common
// case, in which the frames have a known shape and their text continues what is being sent. At anything else it stops,
// and the lane says what is left for the bindings to do.
import { Kind, Mailbox, Record } from "../abi/results";
import { Area, Lane, Most, UNFINISHED } from "../abi/transcoder";
import { PlainChunk } from "../engine/plain-chunk";
import { readUnits } from "../engine/run";
import { MAILBOX, REWRITTEN } from "../output/records";
import { Stream } from "../state/stream";
import { copyUnits, PADDING_BYTES, UnitBuffer } from "../text/buffer";
import { addressOf, isHighSurrogate, unitAt } from "../text/characters";
import { INPUT } from "../text/input";
import { BLOCK } from "../text/scan";
import { framesRead, readFrames, unitsEnd } from "./read-frames";
import { writeFrame } from "./write-frame";

function field(lane: usize, index: Lane): i32 {
  return load<i32>(lane + (index << 2));
}

function setField(lane: usize, index: Lane, value: i32): void {
  store<i32>(lane + (index << 2), value);
}

function logOf(lane: usize, log: Lane): UnitBuffer | null {
  return changetype<UnitBuffer | null>(<usize>field(lane, log));
}

/** The bindings fill in its other fields, and its shapes. */
export function createLane(shapeBytes: i32, logsSent: bool, logsRead: bool): usize {
  const lane = heap.alloc((Lane.Words << 2) + shapeBytes + PADDING_BYTES);
  setField(lane, Lane.SentLog, logsSent ? changetype<i32>(new UnitBuffer()) : 0);
  setField(lane, Lane.ReadLog, logsRead ? changetype<i32>(new UnitBuffer()) : 0);
  return lane;
}

/** Frees a lane. Its logs are left from `Area.Units` on, that of sent text first. Returns their lengths, 16 bits each. */
export function freeLane(lane: usize): i32 {
  const sent = freeLog(logOf(lane, Lane.SentLog), 0);
  const read = freeLog(logOf(lane, Lane.ReadLog), sent);
  heap.free(lane);
  return sent | (read << 16);
}

function freeLog(log: UnitBuffer | null, offset: i32): i32 {
  if (!log) return 0;
  const length = log.length;
  copyUnits(addressOf(INPUT + Area.Units, offset), log.text, length);
  log.free();
  return length;
}

/** Reads `length` bytes of frames. Returns how many bytes it wrote, or `UNFINISHED`. */
export function transcode(lane: usize, length: i32): i32 {
  const consumed = readFrames(lane + (Lane.Words << 2), length);
  const count = <i32>(unitsEnd - INPUT - Area.Units) >> 1;
  setField(lane, Lane.Frames, field(lane, Lane.Frames) + framesRead);
  const readLog = logOf(lane, Lane.ReadLog);
  if (readLog) readLog.append(INPUT + Area.Units, count);
  const isFull = readLog ? readLog.length > Most.Sent : false;
  const sent = parse(lane, count);
  const text = INPUT + Area.Sent;
  const shape = <usize>field(lane, Lane.OutputShape);
  let written = 0;
  if (sent && shape) {
    const counter = field(lane, Lane.Counter);
    written = writeFrame(shape, counter, text, addressOf(text, sent));
    setField(lane, Lane.Counter, counter + 1);
  }
  const sentLog = logOf(lane, Lane.SentLog);
  if (sentLog) sentLog.append(text, sent);
  if (consumed == length && field(lane, Lane.Result) == Kind.None && !isFull) return written;
  setField(lane, Lane.Consumed, consumed);
  setField(lane, Lane.Written, written);
  setField(lane, Lane.IsFull, <i32>isFull);
  return UNFINISHED;
}

/**
 * Gives the stream the `count` units in `Area.Units`, in pieces short enough for its own fast path, and gathers what
 * comes back in `Area.Sent`. Returns how many units that is. It stops after a piece that gives anything else.
 */
function parse(lane: usize, count: i32): i32 {
  const s = changetype<Stream | null>(<usize>field(lane, Lane.Stream));
  const sends = field(lane, Lane.Sends);
  const log = logOf(lane, Lane.SentLog);
  const room = Most.Sent - (log ? log.length : 0);
  // The stream's own record of the arguments would stop the lane each time that it doubled.
  const gathered = s && sends == Kind.Delta ? s.argumentsSoFar : null;
  if (gathered && gathered.capacity < Most.Sent) gathered.resize(Most.Sent);
  let sent = 0;
  for (let start = 0, end = 0; start < count; start = end) {
    let text = addressOf(INPUT + Area.Units, start);
    let length = min(count - start, BLOCK);
    if (length == BLOCK && isHighSurrogate(unitAt(text, BLOCK - 1))) length--;
    end = start + length;
    const result = !s ? sends : PlainChunk.passes(s, text, length) ? s.passes : readUnits(s, text, length, true);
    if (result == Kind.None) continue;
    let kind = result & ~Kind.Alone;
    if (result & Kind.Rewritten) {
      kind = Kind.Delta;
      text = REWRITTEN;
      length = result >> Record.DetailShift;
    } else if (result & Kind.Alone) {
      // The one record is a span of this piece, or holds its own text.
      const record = load<usize>(MAILBOX, Mailbox.Buffer << 2) + load<usize>(MAILBOX, Mailbox.From << 2);
      const offset = load<i32>(record, Record.Start << 2);
      text = offset == Record.Inline ? record + (Record.Words << 2) : addressOf(text, offset);
      length = load<i32>(record, Record.Length << 2);
    }
    if (kind != sends || sent + length > room) {
      setField(lane, Lane.Result, result);
      setField(lane, Lane.PieceStart, start);
      setField(lane, Lane.PieceEnd, end);
      setField(lane, Lane.UnitsEnd, count);
      break;
    }
    copyUnits(addressOf(INPUT + Area.Sent, sent), text, length);
    sent += length;
  }
  return sent;
}
