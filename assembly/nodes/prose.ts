// Reads text and reasoning. It holds only the start of a marker, and whitespace at a segment's start.

import { Entry } from "../abi/audit";
import { Action, Gap, Matching, On, When } from "../abi/edges";
import { NO_UNIT } from "../abi/graph";
import { noteOutputEnd } from "../call/doubt";
import { consume, giveAsProse } from "../call/held";
import { audit } from "../checks/audit";
import { follow } from "../edges/follow";
import { matchUnquoted, startsWord } from "../edges/matcher";
import { Edge, Found } from "../state/graph";
import { Cut, Stream } from "../state/stream";
import { Char, gapOf, isLetter, unitAt } from "../text/characters";

/** Whether markers that running text never meets may come next. */
function atOpening(s: Stream): bool {
  return s.is(When.SegmentStart | When.HeaderStart) || (s.lastUnit == Char.LineFeed && s.watchesLines);
}

/** The next unit that may begin a marker, or a line break after which one may come. */
function findProseStop(s: Stream, text: usize, from: i32, end: i32): i32 {
  const node = s.node;
  if (!s.watchesLines) return node.findCandidate(NO_UNIT, text, from, end);
  let at = node.findCandidate(Char.LineFeed, text, from, end);
  while (at + 1 < end && !node.has(unitAt(text, at)) && !mattersAtLineStart(s, unitAt(text, at + 1)))
    at = node.findCandidate(Char.LineFeed, text, at + 1, end);
  return at;
}

export function mattersAtLineStart(s: Stream, unit: i32): bool {
  return s.prose.required(On.LineStart).target.has(unit);
}

/** Returns false when it needs more input. So does each reader of a node. */
export function readProse(s: Stream): bool {
  const node = s.node;
  while (!s.isJudged) {
    if (!s.matched && !atOpening(s)) {
      s.pos = findProseStop(s, s.text, s.pos, s.end);
      giveAsProse(s, s.pos);
    }
    if (s.pos >= s.end) return false;
    const live = s.liveInProse;
    const found = matchUnquoted(s, live);
    if (found == Found.Maybe) return false;
    const unit = s.at(s.pos);
    const edge = found == Found.None ? node.find(On.Capture, live) : node.edge(found);
    const isCutHeader = s.cut & Cut.InHeader && s.is(When.HeaderStart) && !isLetter(unit);
    if (isCutHeader || (edge != null && (edge.matching & Matching.OnlyWhenCut) != 0)) {
      audit(s, Entry.CutMarkup, s.pos, s.end);
      consume(s, s.end);
      s.moveTo(s.end);
    } else if (edge && !isTagInText(s, edge) && (found != Found.None || startsWord(s, edge, unit))) {
      s.accepted = s.pos;
      follow(s, edge);
      return true;
    } else takeCharacter(s, unit);
  }
  return true;
}

/** Notes a tag that is text where it stands. After an opener, its closer is text too: `Use <think> and </think>.` */
function isTagInText(s: Stream, edge: Edge): bool {
  if (edge.action == Action.ReasoningOpenerInText) s.state &= ~When.NoReasoningOpenerInText;
  else if (edge.action == Action.CallOpenerInText) s.state &= ~When.NoCallOpenerInText;
  else if (edge.action == Action.OpenTagInText) s.state &= ~When.NoTagOpenInText;
  else if (edge.action == Action.CloseTagInText) s.state |= When.NoTagOpenInText;
  else return false;
  return true;
}

function takeCharacter(s: Stream, unit: i32): void {
  const gap = gapOf(unit);
  if (gap) audit(s, Entry.Whitespace, s.pos, s.pos + 1);
  s.pos = s.afterCharacter(s.pos);
  if (gap == Gap.None || !s.is(When.SegmentStart)) giveAsProse(s, s.pos);
  else if (s.dropsBreaks && gap == Gap.Breaks) consume(s, s.pos);
  else s.dropsBreaks = false;
}

/** Whitespace alone is dropped beside markup, and kept when it is the whole output. */
export function finishProse(s: Stream): void {
  const doubt = s.doubt;
  if (doubt) {
    noteOutputEnd(s, doubt);
    return;
  }
  if (s.is(When.OutputStart)) giveAsProse(s, s.pos);
  else consume(s, s.pos);
  s.finished = true;
}
