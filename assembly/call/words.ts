// Names and keys that are written as words in markup, such as `city` in `<parameter=city>`.
import { WordRule } from "../abi/edges";
import { Stream } from "../state/stream";
import { UnitBuffer } from "../text/buffer";
import { Char, isQuote, isSpace, sameUnits } from "../text/characters";

/** Keeps the word from `from` up to the reading position. `rules` holds `WordRule` bits. */
export function keepWord(s: Stream, from: i32, rules: i32): void {
  const word = s.call.word;
  let to = s.pos;
  while (isSpace(s.at(to - 1))) to--;
  const isQuoted = rules & WordRule.MayBeQuoted && to - from > 2 && isQuote(s.at(from)) && s.at(to - 1) == s.at(from);
  const quotes = isQuoted ? 1 : 0;
  word.assign(s.address(from + quotes), to - from - 2 * quotes);
  s.call.wordWasQuoted = quotes > 0;
  if (rules & WordRule.Entities) decodeEntities(word);
}

function decodeEntities(word: UnitBuffer): void {
  const length = word.length;
  word.length = 0;
  for (let at = 0; at < length; at++) {
    let unit = word.at(at);
    if (spells(word, at, length, "&amp;")) at += 4;
    else if (spells(word, at, length, "&quot;")) {
      unit = Char.Quote;
      at += 5;
    }
    word.put(unit);
  }
}

function spells(word: UnitBuffer, at: i32, length: i32, entity: string): bool {
  return at + entity.length <= length && sameUnits(word.text + (at << 1), changetype<usize>(entity), entity.length);
}
