import { run } from "./engine";
import { INPUT } from "./input";
import { Kind, Slot } from "./layout";
import { bytesPass, unitsPass } from "./passing";
import { keepRecords } from "./records";
import { Stream } from "./stream";

/** Reads one chunk for each of `count` slots, in one call. Their records follow one another. */
export function pushStep(table: usize, count: i32, inBytes: bool): void {
  let chunk = INPUT;
  for (let slot = table; count > 0; count--, slot += Slot.Words << 2) {
    const s = load<Stream>(slot, Slot.Stream << 2);
    const length = load<i32>(slot, Slot.Length << 2);
    let result: i32 = Slot.Unread;
    if (inBytes ? bytesPass(s, chunk, length) : unitsPass(s, chunk, length)) result = s.passes;
    else if (s.asked == Kind.None) {
      store<i32>(slot, Slot.Trapped, Slot.Result << 2);
      if (inBytes) s.window.appendBytes(chunk, length, false);
      else s.window.appendUnits(chunk, length);
      run(s, 0);
      store<i32>(slot, keepRecords(), Slot.Length << 2);
      result = Kind.Records;
    }
    store<i32>(slot, result, Slot.Result << 2);
    chunk += inBytes ? length : length << 1;
  }
}
