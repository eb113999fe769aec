// A step of token ids: the core looks each id up in the vocabulary, and reads its text for the stream, in one call.
import { Kind, Slot } from "../abi/results";
import { Column, Entry, Row } from "../abi/tokens";
import { readForBatch } from "../engine/batch";
import { PlainChunk } from "../engine/plain-chunk";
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
    const start = id < idCount ? load<u32>(entry, Entry.Text) : 0;
    let result: i32;
    if (!changetype<usize>(s)) result = Row.Elsewhere;
    else if (!start || s.asked != Kind.None) result = Slot.Unread;
    else {
      const text = vocabulary + start;
      const length = <i32>load<u16>(entry, Entry.Length);
      const isBytes = load<bool>(entry, Entry.IsBytes);
      const isPlain = !isBytes && PlainChunk.passes(s, text, length >> 1);
      result = isPlain ? s.passes : readToken(s, row, text, length, isBytes);
    }
    store<i32>(row, result, Column.Result);
  }
}

function readToken(s: Stream, row: usize, text: usize, length: i32, isBytes: bool): Kind {
  store<i32>(row, Slot.Trapped, Column.Result);
  // The engine may write just before a chunk, which must not be in the vocabulary.
  copyUnits(INPUT, text, (length + 1) >> 1);
  const result = readForBatch(s, INPUT, isBytes ? 0 : length >> 1, INPUT, length, true);
  if (result > Kind.Delta) store<i32>(row, keepRecords(), Column.RecordsEnd);
  return result;
}
