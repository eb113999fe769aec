// Reads a bare value, up to a marker that may end it.
import { NO_UNIT } from "../abi/graph";
import { takeData } from "../call/value";
import { follow } from "../edges/follow";
import { matchMarker } from "../edges/matcher";
import { Found } from "../state/graph";
import { Stream } from "../state/stream";

export function readValue(s: Stream): bool {
  const live = s.liveInCall;
  let found: i32 = Found.Maybe;
  while (true) {
    if (!s.matched) s.pos = s.node.findCandidate(NO_UNIT, s.text, s.pos, s.end);
    if (s.pos == s.end) break;
    found = matchMarker(s, live);
    if (found != Found.None || s.cut) break;
    s.pos = s.afterCharacter(s.pos);
  }
  takeData(s, s.pos);
  if (found < 0) return false;
  s.accepted = s.pos;
  follow(s, s.node.edge(found));
  return true;
}
