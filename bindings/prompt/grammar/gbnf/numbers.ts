/** Rules for JSON numbers, within bounds. */
import { choice, type Expression, optional, repeat, sequence, text } from "./rules.js";

/** The bounds are whole numbers, or infinite. */
export interface NumberRange {
  readonly whole: boolean;
  readonly least: number;
  readonly most: number;
  readonly excludesLeast: boolean;
  readonly excludesMost: boolean;
}

/** Enough for any 64-bit integer. */
const MOST_DIGITS = 20;
const DIGIT = "[0-9]";

const digitsFrom = (low: number, high: number): Expression => (low === high ? text(`${low}`) : `[${low}-${high}]`);

/** The strings of digits from `low` to `high`, which are equally long. */
function between(low: string, high: string): Expression {
  if (low === high) return text(low);
  const [first, last, length] = [Number(low[0]), Number(high[0]), low.length - 1];
  if (first === last) return sequence(text(`${first}`), between(low.slice(1), high.slice(1)));
  const [zeros, nines] = ["0".repeat(length), "9".repeat(length)];
  // The first digits after which any others may follow.
  const from = low.endsWith(zeros) ? first : first + 1;
  const to = high.endsWith(nines) ? last : last - 1;
  return choice([
    ...(from > first ? [between(low, first + nines)] : []),
    ...(from <= to ? [sequence(digitsFrom(from, to), repeat(DIGIT, length, length))] : []),
    ...(to < last ? [between(last + zeros, high)] : []),
  ]);
}

/** The whole numbers from `least`, which is not negative, to `most`: one expression, or none if there are none. */
function naturals(least: number, most: number): Expression[] {
  if (least > most) return [];
  const [low, high] = [String(least), most === Infinity ? "9".repeat(MOST_DIGITS) : String(most)];
  if (low.length === high.length) return [between(low, high)];
  const longest = between("1".padEnd(high.length, "0"), high);
  const middle = high.length - low.length > 1 ? [sequence("[1-9]", repeat(DIGIT, low.length, high.length - 2))] : [];
  return [choice([between(low, "9".repeat(low.length)), ...middle, longest])];
}

const negative = (part: Expression): Expression => sequence(text("-"), part);

/** The ways to write a number in the range: none, if it is empty. */
export function numbers({ whole, least, most, excludesLeast, excludesMost }: NumberRange): Expression[] {
  if (least === -Infinity && most === Infinity) {
    const integer = `"-"? ("0" | [1-9] ${repeat(DIGIT, 0, MOST_DIGITS - 1)})`;
    // An exponent of three digits could overflow.
    return [
      whole ? integer : `${integer} ("." ${repeat(DIGIT, 1, MOST_DIGITS)})? ([eE] [-+]? ${repeat(DIGIT, 1, 2)})?`,
    ];
  }
  const [low, high] = [least + Number(excludesLeast), most - Number(excludesMost)];
  const integers = [...naturals(Math.max(low, 0), high), ...naturals(Math.max(-high, 1), -low).map(negative)];
  if (whole) return integers;
  // `2.5` lies strictly between 2 and 3, so it needs both in range. It has few enough digits not to be rounded to either.
  const fraction = `"." ${repeat(DIGIT, 0, 8)} [1-9] "0"?`;
  const wholeParts = [
    ...naturals(Math.max(least, 0), most - 1),
    ...naturals(Math.max(-most, 0), -least - 1).map(negative),
  ];
  return [
    ...integers.map((part) => sequence(part, optional('"." "0"{1,9}'))),
    ...wholeParts.map((part) => sequence(part, fraction)),
  ];
}
