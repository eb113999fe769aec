// Writes the records that a call into the core returns. Text that lies in the current chunk is named by its offsets,
// so that the bindings slice the caller's own string; only what was held or rewritten is copied.
import { Kind, Mailbox, Record, Size } from "../abi/results";
import { countWork } from "../checks/audit";
import { copyUnits, PADDING_BYTES } from "../text/buffer";
import { addressOf } from "../text/characters";

const HEAD_BYTES = Record.Words << 2;
const LEAST_BYTES = 4096;
const MOST_IDLE_BYTES = 1 << 18;
/** Amid rewritten text, a shorter span is cheaper to copy than to slice and join. */
const LEAST_SPAN = 192;

export const MAILBOX = memory.data((Mailbox.Rewritten << 2) + (Size.Short + 1) * 12, 4);
export const REWRITTEN = MAILBOX + (Mailbox.Rewritten << 2);

let buffer: usize = 0;
let capacity = 0;
let length = 0;
/** The offset of the last record, and its kind if more text may join it. */
let last = 0;
let inlineKind = Kind.None;
let spanKind = Kind.None;
let chunkText: usize = 0;
let chunkBytes: usize = 0;

/** Starts anew. Text in the `count` units at `chunk` can be given as spans. */
export function beginRecords(chunk: usize, count: i32): void {
  length = load<i32>(MAILBOX, Mailbox.From << 2);
  inlineKind = spanKind = Kind.None;
  handOverArguments(0, 0);
  chunkText = chunk;
  chunkBytes = (<usize>count) << 1;
  if (capacity > MOST_IDLE_BYTES && !length) resize(LEAST_BYTES);
}

/**
 * What there is to read. For a short chunk that is often less than `Kind.Records`: nothing, the whole chunk, or one
 * record, which saves the bindings their loop.
 */
export function endRecords(short: bool): Kind {
  const from = load<i32>(MAILBOX, Mailbox.From << 2);
  store<i32>(MAILBOX, (length + 3) & ~3, Mailbox.To << 2);
  if (!short) return Kind.Records;
  if (length == from) return Kind.None;
  const kind = inlineKind | spanKind;
  if (last != from || kind == Kind.None || kind > Kind.Delta) return Kind.Records;
  return spanKind && (<usize>lastLength()) << 1 == chunkBytes ? kind : kind | Kind.Alone;
}

export function lastText(): usize {
  const start = load<i32>(buffer + last, Record.Start << 2);
  return start == Record.Inline ? buffer + last + HEAD_BYTES : addressOf(chunkText, start);
}

export function lastLength(): i32 {
  return load<i32>(buffer + last, Record.Length << 2);
}

export function handOverArguments(text: usize, count: i32): void {
  store<usize>(MAILBOX, text, Mailbox.Gathered << 2);
  store<i32>(MAILBOX, count, Mailbox.GatheredLength << 2);
}

/** Keeps the latest records from being overwritten by the next. Returns their end. */
export function keepRecords(): i32 {
  const end = load<i32>(MAILBOX, Mailbox.To << 2);
  store<i32>(MAILBOX, end, Mailbox.From << 2);
  return end;
}

function resize(bytes: i32): void {
  const next = heap.alloc(bytes + PADDING_BYTES);
  countWork(length >> 1);
  memory.copy(next, buffer, length);
  heap.free(buffer);
  buffer = next;
  store<usize>(MAILBOX, buffer, Mailbox.Buffer << 2);
  capacity = bytes;
}

/** The callers test for room themselves, since a call here for each would cost 2% of a token. */
function grow(bytes: i32): void {
  resize(max(max(length + bytes, capacity << 1), LEAST_BYTES));
}

function open(head: i32, start: i32, count: i32): void {
  if (length + HEAD_BYTES + 2 > capacity) grow(HEAD_BYTES + 2);
  last = (length + 3) & ~3;
  length = last + HEAD_BYTES;
  const record = buffer + last;
  store<i32>(record, head, Record.Head << 2);
  store<i32>(record, start, Record.Start << 2);
  store<i32>(record, count, Record.Length << 2);
  inlineKind = spanKind = Kind.None;
}

/** Makes the last record, or a new one, take inline text of this kind. */
function continueInline(kind: Kind): void {
  const copied = spanKind == kind && lastLength() < LEAST_SPAN ? lastLength() : 0;
  const text = copied ? lastText() : 0;
  if (copied) length = last;
  open(kind, Record.Inline, 0);
  inlineKind = kind;
  copyUnits(extend(kind, copied), text, copied);
}

/** Room for up to `count` more units of inline text. `lengthen` says how many were written. */
export function roomFor(kind: Kind, count: i32): usize {
  if (inlineKind != kind) continueInline(kind);
  if (length + (count << 1) > capacity) grow(count << 1);
  return buffer + length;
}

export function lengthen(count: i32): void {
  store<i32>(buffer + last, lastLength() + count, Record.Length << 2);
  if (inlineKind) length += count << 1;
}

function extend(kind: Kind, count: i32): usize {
  const text = roomFor(kind, count);
  lengthen(count);
  return text;
}

export function emitUnit(kind: Kind, unit: i32): void {
  if (kind == Kind.None) return;
  if (inlineKind != kind || length + 2 > capacity) roomFor(kind, 1);
  store<u16>(buffer + length, unit);
  store<i32>(buffer + last, load<i32>(buffer + last, Record.Length << 2) + 1, Record.Length << 2);
  length += 2;
}

export function emitText(kind: Kind, text: usize, count: i32): void {
  if (kind == Kind.None || count <= 0) return;
  if (text - chunkText < chunkBytes) {
    const start = <i32>((text - chunkText) >> 1);
    if (spanKind == kind && addressOf(lastText(), lastLength()) == text) {
      lengthen(count);
      return;
    }
    if (count >= LEAST_SPAN || (inlineKind != kind && spanKind != kind)) {
      open(kind, start, count);
      spanKind = kind;
      return;
    }
  } else if (count > LEAST_SPAN && addressOf(text, count - LEAST_SPAN) - chunkText < chunkBytes) {
    // Held text that runs on far into the chunk.
    const held = <i32>((chunkText - text) >> 1);
    copyUnits(extend(kind, held), text, held);
    emitText(kind, chunkText, count - held);
    return;
  }
  copyUnits(extend(kind, count), text, count);
}

/** A record that joins no other. */
export function emitSignal(kind: Kind, detail: i32, text: usize = 0, count: i32 = 0): void {
  open(kind | (detail << Record.DetailShift), Record.Inline, 0);
  inlineKind = kind;
  copyUnits(extend(kind, count), text, count);
  inlineKind = Kind.None;
}
