// Reads the rest of a malformed call, which comes out as `raw`, up to a marker at which parsing can resume. In a list,
// it also ends where the call's brackets balance, so that the next call is spared.
import { On } from "../abi/edges";
import { NO_UNIT } from "../abi/graph";
import { giveAsRaw } from "../call/held";
import { follow } from "../edges/follow";
import { matchMarker } from "../edges/matcher";
import { Found } from "../state/graph";
import { Stream } from "../state/stream";

export function readRest(s: Stream): bool {
  const balanced = s.node.find(On.Closed, s.liveInCall);
  const brackets = balanced && s.call.hasLiteral ? s.call.literal.brackets : null;
  while (true) {
    const counts = brackets != null && brackets.length > 0;
    if (!s.matched) {
      if (!counts) s.pos = s.node.findCandidate(NO_UNIT, s.text, s.pos, s.end);
      giveAsRaw(s, s.pos);
    }
    if (s.pos >= s.end) return false;
    const unit = s.at(s.pos);
    const found = s.node.has(unit) ? matchMarker(s, s.liveInCall) : Found.None;
    if (found == Found.Maybe) return false;
    if (found == Found.None) {
      s.pos = s.afterCharacter(s.pos);
      if (!counts || !brackets!.take(unit)) continue;
      giveAsRaw(s, s.pos);
    }
    s.accepted = s.pos;
    follow(s, found == Found.None ? balanced! : s.node.edge(found));
    return true;
  }
}
