/** The lengths and the range of numbers that all the schemas of a branch allow. */
import type { NumberRange } from "../gbnf/numbers.js";
import type { Branch, Place } from "./branches.js";
import type { Lengths } from "./shapes.js";

/** Servers compile a rule for each count, so a greater bound would stall them. */
const MOST_COUNTED = 256;
const WORK_FOR_A_COUNT = 50;
const WORK_FOR_A_DIGIT = 10;

const valuesOf = (branch: Branch, keyword: string): number[] =>
  branch.map((schema) => schema[keyword]).filter((value): value is number => Number.isFinite(value));

const greatest = (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = (values: readonly number[]): number => values.reduce((a, b) => Math.min(a, b), Infinity);

export const statedLengths = (branch: Branch, of: "Length" | "Items"): Lengths => ({
  least: Math.ceil(Math.max(greatest(valuesOf(branch, `min${of}`)), 0)),
  most: Math.floor(smallest(valuesOf(branch, `max${of}`))),
});

/** The stated lengths, as far as a grammar can count them. */
export function countedLengths(branch: Branch, of: "Length" | "Items", { budget, path }: Place): Lengths {
  let { least, most } = statedLengths(branch, of);
  if (least > MOST_COUNTED) {
    budget.loosened(path, `a min${of} over ${MOST_COUNTED}`);
    least = 1;
  }
  if (most > MOST_COUNTED && most < Infinity) {
    budget.loosened(path, `a max${of} over ${MOST_COUNTED}`);
    most = Infinity;
  }
  const counted = most < Infinity ? most : least;
  if (counted > 1) budget.spend(counted * WORK_FOR_A_COUNT);
  return { least, most };
}

export function statedRange(branch: Branch, whole: boolean): NumberRange {
  // Draft 4 and OpenAPI 3.0 write `minimum: 0, exclusiveMinimum: true`.
  const excluded = (exclusive: string, plain: string) => [
    ...valuesOf(branch, exclusive),
    ...valuesOf(
      branch.filter((schema) => schema[exclusive] === true),
      plain,
    ),
  ];
  const [above, below] = [
    greatest(excluded("exclusiveMinimum", "minimum")),
    smallest(excluded("exclusiveMaximum", "maximum")),
  ];
  const least = Math.max(above, greatest(valuesOf(branch, "minimum")));
  const most = Math.min(below, smallest(valuesOf(branch, "maximum")));
  return { whole, least, most, excludesLeast: least === above, excludesMost: most === below };
}

export const isInRange = (value: number, range: NumberRange): boolean =>
  (range.excludesLeast ? value > range.least : value >= range.least) &&
  (range.excludesMost ? value < range.most : value <= range.most);

/** The stated range with whole bounds, which is what a grammar can count to. */
export function countedRange(branch: Branch, whole: boolean, { budget, path }: Place): NumberRange {
  const stated = statedRange(branch, whole);
  for (const bound of [stated.least, stated.most].filter(Number.isFinite))
    budget.spend(String(bound).length * WORK_FOR_A_DIGIT);
  const counted = (bound: number, inwards: (n: number) => number, outwards: (n: number) => number, none: number) => {
    if (bound === none || Number.isSafeInteger(bound)) return bound;
    const isHuge = Math.abs(bound) > Number.MAX_SAFE_INTEGER;
    if (whole && !isHuge) return inwards(bound);
    budget.loosened(path, `the bound ${bound} exactly`);
    return isHuge ? none : outwards(bound);
  };
  const least = counted(stated.least, Math.ceil, Math.floor, -Infinity);
  const most = counted(stated.most, Math.floor, Math.ceil, Infinity);
  return {
    whole,
    least,
    most,
    excludesLeast: stated.excludesLeast && least === stated.least,
    excludesMost: stated.excludesMost && most === stated.most,
  };
}
