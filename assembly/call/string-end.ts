// Finds where a string ends under `lenient`. It looks ahead of the reader, which follows as far as the content is sure.
//
// A string ends at its first quote if what follows could follow a string. Otherwise it ends at the first of:
// - a later quote so followed, as in `"She said "no" twice"}`;
// - the comma before a key that the tool awaits, as in `"Lima, "days": 2}`;
// - at a clean stop, the brackets that close the call, as in `"Lima}}`.
import { Effect, When } from "../abi/edges";
import { Ending, Option } from "../abi/options";
import { Repair } from "../abi/outcome";
import { KeyStatus } from "../abi/questions";
import { At } from "../json/reader";
import { KeyQuestion } from "../state/call";
import { Found } from "../state/graph";
import { Stream } from "../state/stream";
import { NOWHERE, StringEnd } from "../state/string-end";
import { Char, isClosingBracket, isIdentifier, isQuote, isSpace, Match, matchAt } from "../text/characters";
import { askKey } from "./questions";

/** The look ahead after a quote or comma goes no further, since it starts again with each push. */
const LONGEST_LOOK_AHEAD = 128;

export function isLenient(s: Stream): bool {
  return s.has(Option.Lenient) && s.call.has(When.Listed);
}

export function beginLenientString(s: Stream): void {
  const literal = s.call.literal;
  if (!changetype<usize>(literal.stringEnd)) literal.stringEnd = new StringEnd();
  literal.stringEnd.start(s.pos);
  literal.inLenientString = true;
  literal.reader.quoteIsContent = !isDelimited(s);
}

/** The string stands between two delimiters. It has no escapes, and the reader has left it to the caller. */
export function isDelimited(s: Stream): bool {
  return s.call.literal.reader.at != At.InString;
}

/** Looks on until the end is found, the input is used up, or a question is asked. */
export function searchStringEnd(s: Stream): void {
  const search = s.call.literal.stringEnd;
  while (search.end == NOWHERE && search.at < s.end) if (!takeUnit(s, search)) return;
  if (search.end != NOWHERE || s.endingInView == Ending.None) return;
  if (s.ending == Ending.Stop || (search.tailClosesCall && isDelimited(s))) endWithoutQuote(s, search);
  if (search.end != NOWHERE) return;
  // The string never ends, so all of it is content.
  search.comma = NOWHERE;
  search.dropTail();
}

/** The reader has failed in the string. How far the search had run past that depends on the chunks, so it must not count. */
export function forgetLookAhead(s: Stream): void {
  const opener = s.call.literal.stringEnd.opener;
  if (opener != NOWHERE && opener >= s.pos) s.call.state |= When.NoCallInString;
}

/** Returns false if it must wait. */
function takeUnit(s: Stream, search: StringEnd): bool {
  const reader = s.call.literal.reader;
  const at = search.at;
  const unit = s.at(at);
  const delimited = isDelimited(s);
  const quote = delimited
    ? matchInView(s, at, reader.delimiter, reader.delimiterLength)
    : <Match>(unit == reader.quote);
  if (quote != Match.No) return quote == Match.Yes && takeQuote(s, search, delimited ? reader.delimiterLength : 1);
  if (isClosingBracket(unit)) {
    search.tail = min(search.tail, at);
    search.previous = unit;
    search.at++;
    return true;
  }
  if (search.tail != NOWHERE) return takeInTail(s, search, unit);
  if (s.node.has(unit) && !noteIfOpener(s, search, at)) return false;
  if (unit == Char.Backslash && !delimited) {
    if (at + 1 == s.end && s.endingInView == Ending.None) return false;
    search.at = min(at + 2, s.end);
    search.previous = 0;
    return true;
  }
  if (unit == Char.Comma && search.comma == NOWHERE && s.call.writer.depth == 1) {
    const key = keyAt(s, search, at + 1, KeyStatus.Awaited);
    if (key == Match.Maybe) return false;
    if (key == Match.Yes) search.comma = at;
    if (key == Match.Yes && search.isBroken) endWithoutQuote(s, search);
  }
  search.previous = unit;
  search.at++;
  return true;
}

/** Returns false if it must wait. */
function noteIfOpener(s: Stream, search: StringEnd, at: i32): bool {
  const found = markerAt(s, at);
  if (found >= 0 && !s.node.edge(found).has(Effect.EndCall) && s.call.has(When.NoCallInString)) {
    s.call.state &= ~When.NoCallInString;
    search.opener = at;
  }
  return found != Found.Maybe;
}

function takeQuote(s: Stream, search: StringEnd, length: i32): bool {
  search.dropTail();
  const previous = search.previous;
  const followed = search.awaitsPartner ? Match.No : mayFollowString(s, search, search.at + length);
  if (followed == Match.Maybe) return false;
  // Two kinds have no likely reading: the quotes of a call inside the string, and a delimiter that follows a key.
  const isUnreadable =
    !s.call.has(When.NoCallInString) || (isDelimited(s) && previous == Char.Colon && search.comma == NOWHERE);
  if (followed == Match.Yes || isUnreadable) {
    search.end = search.at;
    search.quoteLength = length;
  } else if (search.comma != NOWHERE) endWithoutQuote(s, search);
  else {
    search.isBroken = true;
    search.awaitsPartner = !search.awaitsPartner && (previous == Char.OpenParen || previous == Char.OpenBracket);
    search.previous = 0;
    search.at += length;
    s.call.repairs |= Repair.UnescapedQuote;
  }
  return true;
}

/** After a closing bracket, whitespace and the markers that end a call may still belong to its end. */
function takeInTail(s: Stream, search: StringEnd, unit: i32): bool {
  if (isSpace(unit)) {
    search.at++;
    return true;
  }
  const found = markerAt(s, search.at);
  if (found == Found.Maybe) return false;
  if (found == Found.None) {
    search.dropTail();
    return true;
  }
  const edge = s.node.edge(found);
  // As without `lenient`, a delimited string ends at the call's closer when what comes next can follow a call.
  if (search.tailClosesCall && !edge.has(Effect.EndArguments) && isDelimited(s) && s.call.has(When.NoCallInString))
    endWithoutQuote(s, search);
  if (edge.has(Effect.EndCall)) {
    search.tailMarkup = min(search.tailMarkup, search.at);
    search.tailClosesCall = edge.has(Effect.EndArguments);
    search.at += edge.length;
  } else search.dropTail();
  return true;
}

/** Ends the string at the comma, or else at the brackets that close the call, if there are such. */
function endWithoutQuote(s: Stream, search: StringEnd): void {
  search.end = search.comma;
  if (search.end == NOWHERE && search.tail != NOWHERE) search.end = closingBrackets(s, search);
  search.quoteLength = 0;
  if (search.end != NOWHERE) s.call.repairs |= Repair.MissingQuote;
}

/** Where the last brackets of the tail start that close all that is open: at `}}` in `"[1]}}`. */
function closingBrackets(s: Stream, search: StringEnd): i32 {
  const reader = s.call.literal.reader;
  let at = beforeSpaces(s, search.tail, min(search.tailMarkup, search.at));
  const inList = s.node.has(Char.CloseBracket) && reader.closerAt(0) != Char.CloseBracket;
  if (inList && s.at(at - 1) == Char.CloseBracket) at--;
  for (let depth = 0; depth < reader.depth; depth++) {
    at = beforeSpaces(s, search.tail, at);
    if (at == search.tail || s.at(--at) != reader.closerAt(depth)) return NOWHERE;
  }
  return at;
}

function beforeSpaces(s: Stream, from: i32, to: i32): i32 {
  while (to > from && isSpace(s.at(to - 1))) to--;
  return to;
}

function mayFollowString(s: Stream, search: StringEnd, from: i32): Match {
  const reader = s.call.literal.reader;
  const at = afterSpaces(s, from, from + LONGEST_LOOK_AHEAD);
  if (at == from + LONGEST_LOOK_AHEAD) return Match.Yes;
  if (at == s.end) return s.endingInView == Ending.None ? Match.Maybe : Match.Yes;
  const unit = s.at(at);
  if (unit == Char.Comma || unit == Char.Colon || unit == Char.Plus || unit == reader.closerAt(reader.depth - 1))
    return Match.Yes;
  const found = isClosingBracket(unit) ? Found.None : markerAt(s, at);
  if (found != Found.None) return found == Found.Maybe ? Match.Maybe : Match.Yes;
  return keyAt(s, search, at, KeyStatus.Given);
}

/** Whether a key comes next, with its `:` or `=`, whose status is at least `least`. Asking the bindings is a `Maybe`. */
function keyAt(s: Stream, search: StringEnd, from: i32, least: KeyStatus): Match {
  if (!s.call.has(When.HasSchema)) return Match.No;
  const limit = from + LONGEST_LOOK_AHEAD;
  const end = min(s.end, limit);
  let at = afterSpaces(s, from, limit);
  const quote = at < end && isQuote(s.at(at)) ? s.at(at++) : 0;
  const start = at;
  while (at < end && (quote ? s.at(at) != quote : isIdentifier(s.at(at)))) at++;
  const length = at - start;
  at = afterSpaces(s, quote ? at + 1 : at, limit);
  if (at >= limit) return Match.No;
  if (at >= s.end) return s.endingInView == Ending.None ? Match.Maybe : Match.No;
  if (!length || (s.at(at) != Char.Colon && s.at(at) != Char.Equals)) return Match.No;
  if (search.askedAt == start) return <Match>(search.keyStatus >= least);
  search.askedAt = start;
  askKey(s, KeyQuestion.EndsString, s.address(start), length);
  return Match.Maybe;
}

function afterSpaces(s: Stream, from: i32, limit: i32): i32 {
  while (from < min(s.end, limit) && isSpace(s.at(from))) from++;
  return from;
}

/** At the end of the output, half a marker is none. */
function matchInView(s: Stream, at: i32, marker: usize, length: i32): Match {
  const match = matchAt(s.text, at, s.end, marker, length);
  return match == Match.Maybe && s.endingInView != Ending.None ? Match.No : match;
}

/** The index of the literal's longest marker at `at`, or a `Found`. These are the closers and openers around its call. */
function markerAt(s: Stream, at: i32): i32 {
  const node = s.node;
  let best: i32 = Found.None;
  for (let i = 0; i < node.markers; i++) {
    const edge = node.edge(i);
    const match = matchInView(s, at, edge.text, edge.length);
    if (match == Match.Maybe) return Found.Maybe;
    if (match == Match.Yes && (best < 0 || edge.length > node.edge(best).length)) best = i;
  }
  return best;
}
