// The tokens of an opener, a parameter tag, a header or a closer, and the words between them.
import { follow, misfit } from "./actions";
import { InValue } from "./call";
import { fitsWord, gapOf } from "./characters";
import { release } from "./held";
import { Flag, On, Problem, WordClass } from "./layout";
import { failCall } from "./lifecycle";
import { CUT_IN_MARKER, Found, matchMarker } from "./matcher";
import { captureAt } from "./prose";
import { Stream } from "./stream";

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
    if (found == Found.Maybe || s.cutFlags & Flag.SureWhenCut) return false;
    if (found != Found.None) {
      follow(s, node.edge(found));
      return true;
    }
    if (s.cutFlags & CUT_IN_MARKER) return false;
    const gap = gapOf(unit);
    if (gap && !(gap & ~node.gap)) {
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
  else misfit(s);
  return true;
}

/** The word runs from `fitted` to a unit that cannot be in it, or to one of the node's markers. */
export function readWord(s: Stream): bool {
  const node = s.node;
  const isKey = node.variant == WordClass.Key;
  const longest = isKey ? s.keyLimit : (s.nameLimit << 1) + NAME_SLACK;
  for (; ; s.pos++) {
    if (s.pos - s.fitted > longest) {
      if (isKey && s.call.exists && s.call.value == InValue.No) failCall(s, Problem.KeyLimit);
      else misfit(s);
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
  let edge = node.findWord(s.address(s.fitted), s.pos - s.fitted);
  if (!edge) edge = node.find(On.Else, -1);
  if (!edge || s.pos == s.fitted) misfit(s);
  else if (s.inHeader && s.pos - s.hold > LONGEST_HEADER) release(s);
  else follow(s, edge);
  return true;
}
