// A call's end event repeats its arguments. Joining them token by token in JavaScript makes a rope that the garbage
// collector must copy, which doubles the cost of a token in a long argument. So the core gathers the deltas that it
// returns without records, and hands them over in bulk.
import { Option } from "../abi/options";
import { Kind } from "../abi/results";
import { handOverArguments, lastLength, lastText } from "../output/records";
import { UnitBuffer } from "../text/buffer";
import { Stream } from "./stream";

const LEAST_CAPACITY = 62;
const MOST_CAPACITY = 2000;

/** Makes the buffer, when a stream's first call starts. */
export function prepareToGather(s: Stream): void {
  if (s.argumentsSoFar || !s.has(Option.GatherArguments)) return;
  const gathered = new UnitBuffer();
  gathered.resize(LEAST_CAPACITY);
  s.argumentsSoFar = gathered;
}

/** Returns false if the buffer is too full for the delta, which must then go out in a record. */
export function gatherDelta(s: Stream, text: usize, count: i32): bool {
  const gathered = s.argumentsSoFar;
  if (!gathered) return true;
  if (gathered.length + count > gathered.capacity) return false;
  gathered.append(text, count);
  return true;
}

/** Takes the result of `endRecords`. A lone delta is gathered; with records, the buffer is handed over and emptied. */
export function gatherResult(s: Stream, result: Kind): Kind {
  const gathered = s.argumentsSoFar;
  if (!gathered) return result;
  if ((result & ~Kind.Alone) == Kind.Delta) {
    if (gatherDelta(s, lastText(), lastLength())) return result;
    if (gathered.capacity < MOST_CAPACITY) gathered.resize(gathered.capacity << 1);
  } else if (result != Kind.Records) return result;
  handOverArguments(gathered.text, gathered.length);
  gathered.length = 0;
  return Kind.Records;
}
