// Reads the markers of an opener, a parameter tag, a header or a closer, and the words between them.
import { Entry } from "../abi/audit";
import { Action, On } from "../abi/edges";
import { WordClass } from "../abi/graph";
import { Problem } from "../abi/outcome";
import { abandonCall, reportIfLimit } from "../call/held";
import { failCall } from "../call/lifecycle";
import { audit } from "../checks/audit";
import { follow, onNoMatch } from "../edges/follow";
import { captureAt, Found, matchMarker } from "../edges/matcher";
import { Cut, Stream } from "../state/stream";
import { fitsWord, gapOf } from "../text/characters";

/** A header that runs on for longer is text. */
const LONGEST_HEADER = 1024;
/** Room for the affixes of a name, which the bindings strip before they count its characters. */
const NAME_SLACK = 64;

export function readMarkup(s: Stream): bool {
  const node = s.node;
  const live = s.liveInCall;
  const awaitsInput = node.markers > 0 || node.find(On.Capture, live) != null;
  while (awaitsInput) {
    if (s.pos >= s.end) return false;
    const unit = s.at(s.pos);
    const found = node.has(unit) ? matchMarker(s, live) : Found.None;
    if (found == Found.Maybe || s.cut & Cut.InMarkup) return false;
    if (found != Found.None) {
      follow(s, node.edge(found));
      return true;
    }
    if (s.cut) return false;
    const gap = gapOf(unit);
    if (gap && !(gap & ~node.gap)) {
      audit(s, Entry.Whitespace, s.pos, s.pos + 1);
      s.gap |= gap;
      s.pos++;
      continue;
    }
    const capture = captureAt(s, unit, live);
    if (!capture) break;
    follow(s, capture);
    return true;
  }
  const otherwise = node.find(On.Else, live);
  if (otherwise) follow(s, otherwise);
  else onNoMatch(s);
  return true;
}

/** The word runs from `accepted` to a unit that cannot be in it, or to one of the node's markers. */
export function readWord(s: Stream): bool {
  const node = s.node;
  const isKey = node.variant == WordClass.Key;
  const longest = isKey ? s.keyLimit : (s.nameLimit << 1) + NAME_SLACK;
  for (; ; s.pos++) {
    if (s.pos - s.accepted > longest) {
      if (!isKey && s.openedByMarker && node.edge(node.edges - 1).action == Action.KeepName)
        reportIfLimit(Problem.NameLimit);
      if (isKey && s.call.exists && !s.call.value.isOpen) failCall(s, Problem.KeyLimit);
      else onNoMatch(s);
      return true;
    }
    if (s.pos >= s.end) return false;
    const unit = s.at(s.pos);
    if (!fitsWord(node.variant, unit)) break;
    if (!node.has(unit)) continue;
    const found = matchMarker(s, -1);
    if (found == Found.Maybe) return false;
    if (found != Found.None) break;
  }
  let edge = node.findWord(s.address(s.accepted), s.pos - s.accepted);
  if (!edge) edge = node.find(On.Else, -1);
  if (!edge || s.pos == s.accepted) onNoMatch(s);
  else if (s.inHeader && s.pos - s.hold > LONGEST_HEADER) abandonCall(s);
  else follow(s, edge);
  return true;
}
