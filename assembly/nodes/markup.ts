// Reads the markers of an opener, a parameter tag, a header or a closer, and the words between them.

import { Entry } from "../abi/audit";
import { Action, Gap, On } from "../abi/edges";
import { WordClass } from "../abi/graph";
import { Problem } from "../abi/outcome";
import { reportIfLimit } from "../call/held";
import { failCall } from "../call/lifecycle";
import { audit } from "../checks/audit";
import { abandonOpener, follow, onNoMatch } from "../edges/follow";
import { gapBefore, matchMarker, matchUnquoted, startsWord } from "../edges/matcher";
import { Found } from "../state/graph";
import { Cut, Stream } from "../state/stream";
import { fitsWord, gapOf, isQuote } from "../text/characters";

/** A header that runs on for longer is text. */
const LONGEST_HEADER = 1024;
/** Room for the affixes of a name, which the bindings strip before they count its characters. */
const NAME_SLACK = 64;

export function readMarkup(s: Stream): bool {
  const node = s.node;
  const live = s.liveInCall;
  const capture = node.find(On.Capture, live);
  const allowedGap = node.gap | (capture ? gapBefore(s, capture) : Gap.None);
  const awaitsInput = node.markers > 0 || capture != null;
  while (awaitsInput) {
    if (s.pos >= s.end) return false;
    const unit = s.at(s.pos);
    const found = node.has(unit) ? matchUnquoted(s, live) : Found.None;
    if (found == Found.Maybe || s.cut & Cut.InMarkup) return false;
    if (found != Found.None) {
      follow(s, node.edge(found));
      return true;
    }
    if (s.cut) return false;
    const gap = gapOf(unit);
    if (gap && !(gap & ~allowedGap)) {
      audit(s, Entry.Whitespace, s.pos, s.pos + 1);
      s.gap |= gap;
      s.pos++;
      continue;
    }
    if (!capture || !startsWord(s, capture, unit)) break;
    if (s.gap & ~capture.gap) s.call.nameFollowsSpaces = true;
    if (s.inHeader && !s.shorterHeader) {
      s.shorterHeader = node.find(On.Else, live);
      s.shorterEnd = s.accepted - s.hold;
    }
    follow(s, capture);
    return true;
  }
  const otherwise = node.find(On.Else, live);
  if (otherwise && !s.shorterHeader) follow(s, otherwise);
  else onNoMatch(s);
  return true;
}

/** The word runs from `accepted` to a unit that cannot be in it, or to one of the node's markers. */
export function readWord(s: Stream): bool {
  const node = s.node;
  const isKey = node.variant == WordClass.Key;
  const longest = isKey ? s.keyLimit : (s.nameLimit << 1) + NAME_SLACK;
  // A name holds no quote, so one at its start is half of a pair, as in `<function="f">`.
  const quote = !isKey && isQuote(s.at(s.accepted)) ? s.at(s.accepted) : 0;
  for (; ; s.pos++) {
    if (s.pos - s.accepted > longest) {
      refuseLongWord(s, isKey);
      return true;
    }
    if (s.pos >= s.end) return false;
    const unit = s.at(s.pos);
    if (!fitsWord(node.variant, unit) && s.pos > s.accepted) break;
    if (!node.has(unit)) continue;
    const found = matchMarker(s, -1);
    if (found == Found.Maybe) return false;
    if (found != Found.None) break;
  }
  const isWhole = quote ? s.pos > s.accepted + 1 && s.at(s.pos++) == quote : s.pos > s.accepted;
  const edge = node.findWord(s.address(s.accepted), s.pos - s.accepted);
  if (!edge || !isWhole) onNoMatch(s);
  else if (s.inHeader && s.pos - s.hold > LONGEST_HEADER) abandonOpener(s);
  else follow(s, edge);
  return true;
}

function refuseLongWord(s: Stream, isKey: bool): void {
  const edge = s.node.find(On.Else, -1);
  if (edge && edge.action == Action.KeepName && s.openedByMarker) reportIfLimit(s, Problem.NameLimit);
  if (isKey && s.call.exists && !s.call.value.isOpen && !s.node.find(On.NoMatch, -1)) failCall(s, Problem.KeyLimit);
  else onNoMatch(s);
}
