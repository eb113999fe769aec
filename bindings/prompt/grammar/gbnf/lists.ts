/** Rules for the members of an object and the items of an array, whatever the notation. */
import { compareKeys } from "../../write/literals.js";
import { choice, type Expression, optional, type Rules, repeat, sequence } from "./rules.js";

export interface Member {
  readonly key: string;
  readonly required: boolean;
  /** The key and its value. */
  readonly rule: Expression;
}

export interface Members {
  readonly declared: readonly Member[];
  /** A member whose key is not declared, if the object takes any. */
  readonly other: Expression | undefined;
  readonly separator: Expression;
  /** The most keys to allow in any order. That takes a rule for each set of them. */
  readonly mostUnordered: number;
  /** The template sorts keys, so the model does. */
  readonly sortKeys: boolean | undefined;
}

/**
 * One member or more, with every required one among them; `undefined` if there can be none.
 *
 * A model that had to follow the schema's order could not go back for an optional key, and would leave it out. So keys
 * come in any order. Where there are too many to count them all, only the required ones are counted, and an optional one
 * may come twice. Where even those are too many, they come in order.
 */
export function members(rules: Rules, description: Members): Expression | undefined {
  const { declared, other, separator, mostUnordered } = description;
  const counted = declared.length <= mostUnordered ? declared : declared.filter(({ required }) => required);
  const uncounted = declared.filter((member) => !counted.includes(member)).map(({ rule }) => rule);
  if (other) uncounted.push(other);
  const free = uncounted.length > 0 ? rules.named("member", choice(uncounted)) : undefined;

  const then = (rest: Expression | undefined, mayEnd: boolean): Expression => {
    if (rest === undefined) return "";
    return mayEnd ? optional(sequence(separator, rest)) : sequence(separator, rest);
  };
  /** The rule for a point where one of `options` or a free member comes next. */
  const state = (options: readonly Expression[], mayEnd: boolean): Expression | undefined => {
    if (!free) return options.length > 0 ? rules.named("members", choice(options)) : undefined;
    const body = (name: string) => choice([...options, sequence(free, then(name, mayEnd))]);
    return rules.once(`loop ${body("itself")}`, "members", body);
  };

  if (counted.length > mostUnordered) {
    const inOrder = (order: readonly Member[]) =>
      order.reduceRight(
        (rest, { rule }, at) => state([sequence(rule, then(rest, at === order.length - 1))], false),
        state([], true),
      ) as Expression;
    const sorted = description.sortKeys ? [[...counted].sort((a, b) => compareKeys(a.key, b.key))] : [];
    return choice([counted, ...sorted].map(inOrder));
  }

  // `given` has a bit for each counted member that has been written.
  const mayEnd = (given: number) => counted.every(({ required }, at) => !required || given & (1 << at));
  const states: (Expression | undefined)[] = [];
  for (let given = 2 ** counted.length - 1; given >= 0; given--) {
    const options = counted.flatMap(({ rule }, at) => {
      const after = given | (1 << at);
      return after === given ? [] : [sequence(rule, then(states[after], mayEnd(after)))];
    });
    states[given] = state(options, mayEnd(given));
  }
  return states[0];
}

export interface Items {
  /** The rules of a tuple's items. */
  readonly leading: readonly Expression[];
  /** The rule of any further item. */
  readonly rest: Expression | undefined;
  readonly least: number;
  readonly most: number;
  readonly separator: Expression;
}

/** One item or more; `undefined` if there can be none. */
export function items(rules: Rules, { leading, rest, least, most, separator }: Items): Expression | undefined {
  const first = (leading.length === 0 && rest ? [rest] : leading).slice(0, most);
  if (first.length === 0) return undefined;
  const further = rest
    ? repeat(rules.named("item", sequence(separator, rest)), Math.max(least - first.length, 0), most - first.length)
    : "";
  return first.reduceRight((after, item, at) => {
    if (at === 0) return sequence(item, after);
    const fromHere = sequence(separator, item, after);
    return rules.named("items", at < least ? fromHere : optional(fromHere));
  }, further);
}
