// A call's end event repeats its arguments. Joining them token by token in JavaScript makes a rope that the garbage
// collector must copy, which doubles the cost of a token in a long argument. So the core gathers them.
import { Kind, Option } from "./layout";
import { handOverKept, lastLength, lastText } from "./records";
import { Stream } from "./stream";
import { Tape } from "./tape";

const LEAST_CAPACITY = 62;
const MOST_CAPACITY = 2000;

/** A call has started. */
export function prepareToKeep(s: Stream): void {
  if (s.kept || !s.has(Option.KeepArguments)) return;
  const kept = new Tape();
  kept.resize(LEAST_CAPACITY);
  s.kept = kept;
}

/** Whether a delta can be given without records: it is now kept, or need not be. */
export function keepDelta(s: Stream, text: usize, count: i32): bool {
  const kept = s.kept;
  if (!kept) return true;
  if (kept.length + count > kept.capacity) return false;
  kept.append(text, count);
  return true;
}

/** Takes what `endRecords` returned. With `Kind.Records`, which this returns too when it is full, all is handed over. */
export function keepArguments(s: Stream, result: Kind): Kind {
  const kept = s.kept;
  if (!kept) return result;
  if ((result & ~Kind.Alone) == Kind.Delta) {
    if (keepDelta(s, lastText(), lastLength())) return result;
    if (kept.capacity < MOST_CAPACITY) kept.resize(kept.capacity << 1);
  } else if (result != Kind.Records) return result;
  handOverKept(kept.text, kept.length);
  kept.length = 0;
  return Kind.Records;
}
