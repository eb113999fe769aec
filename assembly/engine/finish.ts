// The end of the output: settles whatever is still open or held.

import { Entry } from "../abi/audit";
import { On, When } from "../abi/edges";
import { Reads } from "../abi/graph";
import { Ending, Option } from "../abi/options";
import { Repair } from "../abi/outcome";
import { abandonCall, consume, giveAsRaw, startSegment } from "../call/held";
import { endCall } from "../call/lifecycle";
import { settleLiteral } from "../call/literal";
import { isAfterEnd, stayClosed } from "../call/reopening";
import { closeCutValue } from "../call/value";
import { audit } from "../checks/audit";
import { follow } from "../edges/follow";
import { At } from "../json/reader";
import { finishProse } from "../nodes/prose";
import { Progress } from "../state/call";
import { Cut, Stream } from "../state/stream";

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
  else if (call.exists) finishCall(s, inMarkup);
  else if (s.inHeader || inMarkup) skipToEnd(s);
  else if (otherwise) follow(s, otherwise);
  else {
    // A call object's last string, number or key was no markup either.
    if (node.reads == Reads.CallObject) s.accepted = s.pos;
    abandonCall(s);
  }
}

function finishCall(s: Stream, inMarkup: bool): void {
  const call = s.call;
  if (s.node.readsLiteral) {
    settleLiteral(s);
    if (s.ending == Ending.Cut && mayHaveLostMember(s)) call.progress = Progress.Unfinished;
    // The call object's own brace is missing.
    if (s.ending == Ending.Stop) call.repairs |= Repair.MissingBracket;
  } else if (call.progress == Progress.AfterValue) {
    // No closer of a call holds a word, so a tag that does belongs to the arguments.
    if (s.node.reads == Reads.Word || (s.cut & Cut.InParameter && !inMarkup)) call.progress = Progress.Unfinished;
  }
  if (s.ending == Ending.Cut && s.has(Option.CloseTruncated)) closeCutValue(s);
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

/** The cut fell before a key of the call object was whole, as in `"arguments": {…}, "ci`. It may have been an argument's. */
function mayHaveLostMember(s: Stream): bool {
  const reader = s.call.literal.reader;
  const beforeValue =
    reader.at == At.NextKey || reader.at == At.AfterKey || reader.at == At.InQuotedKey || reader.at == At.InBareKey;
  return beforeValue && reader.depth == 1 && s.call.has(When.HasSchema);
}

function skipToEnd(s: Stream): void {
  consumeCutMarkup(s);
  s.moveTo(s.end);
  s.node = s.prose;
  startSegment(s);
}

function consumeCutMarkup(s: Stream): void {
  audit(s, Entry.CutMarkup, s.node.reads == Reads.Word ? s.accepted : s.pos, s.end);
  consume(s, s.end);
}
