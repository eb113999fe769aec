// Reads the rest of a malformed call, which comes out as `raw`, up to a marker at which parsing can resume.
import { NO_UNIT } from "../abi/graph";
import { giveAsRaw } from "../call/held";
import { follow } from "../edges/follow";
import { Found, matchMarker } from "../edges/matcher";
import { Stream } from "../state/stream";

export function readRest(s: Stream): bool {
  while (true) {
    if (!s.matched) {
      s.pos = s.node.findCandidate(NO_UNIT, s.text, s.pos, s.end);
      giveAsRaw(s, s.pos);
    }
    if (s.pos >= s.end) return false;
    const found = matchMarker(s, s.liveInCall);
    if (found == Found.Maybe) return false;
    if (found != Found.None) {
      s.accepted = s.pos;
      follow(s, s.node.edge(found));
      return true;
    }
    s.pos = s.afterCharacter(s.pos);
  }
}
