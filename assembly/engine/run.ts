// Runs a stream's graph over its window, until the input is used up or the bindings must answer a question.
import { Reads } from "../abi/graph";
import { Ending } from "../abi/options";
import { Problem } from "../abi/outcome";
import { Kind, Size } from "../abi/results";
import { abandonCall, giveAsProse, reportIfLimit } from "../call/held";
import { failCall } from "../call/lifecycle";
import { isAfterEnd, stayClosed } from "../call/reopening";
import { readLiteral } from "../nodes/literal";
import { readMarkup, readWord } from "../nodes/markup";
import { readProse } from "../nodes/prose";
import { readRest } from "../nodes/rest";
import { readValue } from "../nodes/value";
import { beginRecords, endRecords } from "../output/records";
import { gatherResult } from "../state/arguments-so-far";
import { Cut, NEVER_PASSES, Stream } from "../state/stream";
import { isHighSurrogate } from "../text/characters";
import { takeAnswer } from "./answers";
import { armDeferral, defer } from "./deferral";
import { armFastPath, passLongProse, passProse, passString } from "./fast-path";
import { finishNode } from "./finish";
import { abandonDoubt, carryOutVerdict } from "./verdict";

/** `answer` is for the question that stopped the last run, if one did. `short` is for `endRecords`. */
export function run(s: Stream, answer: i32, short: bool): Kind {
  const window = s.window;
  beginRecords(s.address(window.chunkStart), window.length - window.chunkStart);
  if (s.asked) takeAnswer(s, answer);

  s.passes = NEVER_PASSES;
  s.passBelow = s.mayDefer = 0;
  while (s.asked == Kind.None && !s.finished) {
    if (s.isJudged) {
      carryOutVerdict(s, s.doubt!);
      continue;
    }
    const end = (s.end = viewEnd(s));
    assert(s.hold >= 0 && s.hold <= s.pos && s.pos <= end);
    s.cut = Cut.None;
    if (read(s) || s.isJudged || viewEnd(s) > end) continue;
    if (end < window.length) overflow(s);
    else if (s.ending != Ending.None) finishNode(s);
    else break;
  }
  const result = gatherResult(s, endRecords(short));
  const awaitsInput = s.asked == Kind.None && !s.finished;
  if (awaitsInput) s.trimWindow();
  window.own();
  if (awaitsInput && window.length == s.hold && !s.doubt) {
    window.shrink();
    armFastPath(s);
  }
  if (awaitsInput && s.passes == NEVER_PASSES) armDeferral(s);
  return result;
}

/** Nothing past the limit on held input is in view, so the limit strikes at the same place for any chunking. */
function viewEnd(s: Stream): i32 {
  const length = s.window.length;
  const end = s.heldFrom + s.heldLimit;
  if (length <= end) return length;
  return isHighSurrogate(s.at(end - 1)) ? end + 1 : end;
}

function read(s: Stream): bool {
  switch (s.node.reads) {
    case Reads.Prose:
      return readProse(s);
    case Reads.Markup:
      return readMarkup(s);
    case Reads.Word:
      return readWord(s);
    case Reads.Value:
      return readValue(s);
    case Reads.Rest:
      return readRest(s);
    default:
      return readLiteral(s);
  }
}

function overflow(s: Stream): void {
  const doubt = s.doubt;
  if (doubt) {
    abandonDoubt(s, doubt);
    return;
  }
  if (isAfterEnd(s)) {
    stayClosed(s);
    return;
  }
  s.moveTo(s.pos);
  s.overlap = 0;
  if (s.node.reads == Reads.Prose || !s.call.exists) reportIfLimit(s, Problem.HeldLimit);
  if (s.node.reads == Reads.Prose) giveAsProse(s, s.pos);
  else if (s.call.exists) failCall(s, Problem.HeldLimit);
  else abandonCall(s);
}

/** For a chunk that is not plain. It tries the fast path, and then the engine. */
export function readUnits(s: Stream, units: usize, count: i32, fromString: bool): Kind {
  const short = count <= Size.Short;
  if (short && count < s.mayDefer && defer(s, units, count)) return Kind.None;
  if (short && s.passes != NEVER_PASSES) {
    const result = s.passes == Kind.Delta ? passString(s, units, count) : passProse(s, units, count);
    if (result != NEVER_PASSES) return result;
  } else if (s.passes != NEVER_PASSES && s.passes != Kind.Delta) {
    const result = passLongProse(s, units, count);
    if (result != NEVER_PASSES) return result;
  }
  s.window.appendUnits(units, count);
  if (!fromString) s.window.chunkStart = s.window.length;
  // With its high surrogate held back, a span of all the rest is not the whole chunk.
  return run(s, 0, short && !s.window.splitsCharacter);
}
