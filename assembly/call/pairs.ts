// What a bare value opens, it closes, so a file may hold whole calls. From the first opener in a value, the input is held
// and read by a node that counts openers and closers. The value ends at a closer that pairs with none. If the output
// ends first, the value is read again as if it had opened nothing.
import { When } from "../abi/edges";
import { Ending } from "../abi/options";
import { Pairs } from "../state/pairs";
import { Stream } from "../state/stream";

/** The stream has just moved to the node that counts. */
export function beginPairing(s: Stream): void {
  const value = s.call.value;
  if (!value.hasPairs) value.pairs = new Pairs();
  const pairs = value.pairs;
  pairs.node = s.node;
  pairs.from = value.dataEnd;
  pairs.open.length = 0;
  s.call.state = (s.call.state & ~When.MayPair) | When.AllPaired;
  value.isPairing = true;
  if (pairs.mustFail(value.markupStart, value.start)) readAsUnpaired(s);
  else s.moveTo(pairs.from);
}

export function countPair(s: Stream, opens: bool): void {
  const call = s.call;
  const pairs = call.value.pairs;
  if (opens) pairs.open.add(s.pos - pairs.from);
  else pairs.open.pop();
  call.state = pairs.open.length ? call.state & ~When.AllPaired : call.state | When.AllPaired;
}

/** The output has ended with the value open. Returns whether it is to be read again, and else it is a cut file. */
export function failPairing(s: Stream): bool {
  const pairs = s.call.value.pairs;
  if (s.ending == Ending.Length || !s.mayReadAgain(s.pos - pairs.from)) return false;
  pairs.noteFailure();
  readAsUnpaired(s);
  return true;
}

function readAsUnpaired(s: Stream): void {
  const value = s.call.value;
  value.isPairing = value.statesType = false;
  s.call.leftPairOpen = true;
  s.node = value.node;
  s.moveTo((value.dataEnd = value.pairs.from));
}
