// The end of the output: settles whatever is still open or held.

import { Entry } from "../abi/audit";
import { On, When } from "../abi/edges";
import { Reads } from "../abi/graph";
import { Ending, Option } from "../abi/options";
import { Repair } from "../abi/outcome";
import { abandonCall, abandonObject, consume, giveAsRaw, startSegment } from "../call/held";
import { endCall } from "../call/lifecycle";
import { settleLiteral } from "../call/literal";
import { failPairing } from "../call/pairs";
import { isAfterEnd, stayClosed } from "../call/reopening";
import { closeCutValue, takePairedData } from "../call/value";
import { audit } from "../checks/audit";
import { abandonOpener, follow } from "../edges/follow";
import { At } from "../json/reader";
import { finishProse } from "../nodes/prose";
import { Progress } from "../state/call";
import { Member } from "../state/literal";
import { Cut, Stream } from "../state/stream";

const LONGEST_HEADER_WORD = 16;

/** The engine calls this until the stream has finished. Each call gets it nearer to prose, with nothing held. */
export function finishNode(s: Stream): void {
  const node = s.node;
  if (node.reads == Reads.Prose) {
    finishProse(s);
    return;
  }
  const call = s.call;
  const inMarkup = (s.cut & Cut.InMarkup) != 0;
  const atEnd = node.find(On.End, s.liveInCall);
  const otherwise = node.reads == Reads.Markup && !inMarkup ? node.find(On.Else, s.liveInCall) : null;
  if (isAfterEnd(s)) stayClosed(s);
  else if (atEnd) follow(s, atEnd);
  else if (call.value.isPairing) {
    if (!failPairing(s)) takePairedData(s);
  } else if (call.exists) finishCall(s, inMarkup);
  else if (endsInMessage(s)) abandonOpener(s);
  else if (s.inHeader || inMarkup) skipToEnd(s);
  else if (otherwise) follow(s, otherwise);
  else if (node.reads != Reads.CallObject) abandonCall(s);
  else {
    // Its last string, number or key was no markup either.
    s.accepted = s.pos;
    abandonObject(s);
  }
}

/** Whether the words after a whole header are its message, and not a longer header that was cut. */
function endsInMessage(s: Stream): bool {
  return s.shorterHeader != null && (s.ending == Ending.Stop || s.pos - s.hold - s.shorterEnd > LONGEST_HEADER_WORD);
}

function finishCall(s: Stream, inMarkup: bool): void {
  const call = s.call;
  if (s.node.readsLiteral) finishLiteral(s);
  else if (call.progress == Progress.AfterValue) {
    // No closer of a call holds a word, so a tag that does belongs to the arguments.
    if (s.node.reads == Reads.Word || (s.cut & Cut.InParameter && !inMarkup)) call.progress = Progress.Unfinished;
  }
  if (s.ending != Ending.Stop && s.has(Option.CloseTruncated)) closeCutValue(s);
  // A complete call has no raw rest, so the start of another's opener must come out as text.
  const completes =
    call.progress == Progress.ArgumentsEnded || (call.progress == Progress.AfterValue && s.ending == Ending.Stop);
  const restIsText = completes && !inMarkup && s.node.reads == Reads.Markup;
  if (!restIsText) {
    if (call.progress == Progress.Unfinished || s.node.reads == Reads.Rest || (s.cut && !inMarkup)) giveAsRaw(s, s.end);
    else consumeCutMarkup(s);
  }
  endCall(s, s.ending);
  s.moveTo(s.hold);
  s.node = s.prose;
  startSegment(s);
}

function finishLiteral(s: Stream): void {
  const call = s.call;
  const literal = call.literal;
  const reader = literal.reader;
  settleLiteral(s);
  // The call object's own brace is missing.
  if (s.ending == Ending.Stop) call.repairs |= Repair.MissingBracket;
  if (call.progress != Progress.ArgumentsEnded || (reader.depth != 1 && literal.member != Member.LeftOut)) return;
  // In `"arguments": {…}, "ci`, the key may have been an argument's, and so may one after a last comma.
  const inKey = reader.at == At.InQuotedKey || reader.at == At.InBareKey || reader.at == At.AfterKey;
  const mayHaveLostMember = reader.at == At.NextKey && s.ending != Ending.Stop;
  if (literal.member == Member.LeftOut) giveAsRaw(s, s.end);
  else if (inKey || literal.member == Member.MaybeLabel || (mayHaveLostMember && call.has(When.HasSchema)))
    call.progress = Progress.Unfinished;
}

function skipToEnd(s: Stream): void {
  consumeCutMarkup(s);
  s.moveTo(s.end);
  s.node = s.prose;
  startSegment(s);
}

function consumeCutMarkup(s: Stream): void {
  audit(
    s,
    s.node.readsLiteral ? Entry.SkippedMember : Entry.CutMarkup,
    s.node.reads == Reads.Word ? s.accepted : s.pos,
    s.end,
  );
  consume(s, s.end);
}
