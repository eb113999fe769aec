// A step of token ids: the core looks each id up in the vocabulary, and reads its text for the stream, in one call.
import { Kind, Slot } from "../abi/results";
import { Column, Entry, Row } from "../abi/tokens";
import { readForBatch } from "../engine/batch";
import { keepRecords } from "../output/records";
import { Stream } from "../state/stream";
import { copyUnits } from "../text/buffer";
import { INPUT } from "../text/input";

/** Reads the rows from `row` up to `end`. `streams` lists each stream by its number. */
export function pushTokenStep(
  row: usize,
  end: usize,
  streams: usize,
  streamCount: u32,
  vocabulary: usize,
  idCount: u32,
): void {
  for (; row < end; row += 4) {
    const number = load<u32>(row, Column.Number);
    const id = load<u32>(row, Column.Id);
    const s = changetype<Stream>(number < streamCount ? load<usize>(streams + (number << 2)) : 0);
    const entry = vocabulary + id * Entry.Size;
    let result: i32;
    if (!changetype<usize>(s)) result = Row.Elsewhere;
    else if (id >= idCount) result = Slot.Unread;
    else if (
      // `PlainChunk.passes`, from what the entry has worked out. A batch's streams gather no arguments.
      <i32>load<u16>(entry, Entry.HighestUnit) < s.passBelow &&
      !v128.any_true(v128.and(v128.load(vocabulary + load<u32>(entry, Entry.Ascii)), s.passStops))
    ) {
      result = s.passes;
      if (result != Kind.Delta) s.lastUnit = load<u16>(entry, Entry.LastUnit);
    } else result = readToken(s, row, vocabulary, entry);
    store<i32>(row, result, Column.Result);
  }
}

function readToken(s: Stream, row: usize, vocabulary: usize, entry: usize): i32 {
  const text = load<u32>(entry, Entry.Text);
  if (!text || s.asked != Kind.None) return Slot.Unread;
  const length = <i32>load<u16>(entry, Entry.Length);
  store<i32>(row, Slot.Trapped, Column.Result);
  // The engine may write just before a chunk, which must not be in the vocabulary.
  copyUnits(INPUT, vocabulary + text, (length + 1) >> 1);
  const result = readForBatch(s, INPUT, load<bool>(entry, Entry.IsBytes) ? 0 : length >> 1, INPUT, length, true);
  if (result > Kind.Delta) store<i32>(row, keepRecords(), Column.RecordsEnd);
  return result;
}
