/**
 * Rules for any text that does not hold certain markup. GBNF has no negation, so the banned patterns become an
 * automaton with one rule for each state: after `<tool_cal`, any character but `l` may follow.
 */
import { characters, choice, type Expression, type Rules, sequence, text } from "./rules.js";

/** One character of a banned pattern, or with `repeats` any number of them. */
export interface Step {
  readonly among: string;
  readonly negated?: boolean;
  readonly repeats?: boolean;
}

export type Ban = readonly Step[];

export interface FreeText {
  readonly bans: readonly Ban[];
  /** Patterns that count only at the start of the text. */
  readonly openingBans?: readonly Ban[];
  /** What may follow the text. No ban may begin in the text and end in this: `'` before a closing `'''`. */
  readonly followers?: readonly string[];
  readonly nonEmpty?: boolean;
  /** A further way to write a character, which is never part of a ban. */
  readonly escape?: Expression;
}

/** Two noncharacters stand for all the ASCII characters, and all the others, that no ban names. */
const OTHER_ASCII = "\uFDD0";
const OTHER_WIDE = "\uFDD1";
const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));

const isWide = (symbol: string): boolean => symbol > "\x7f" && symbol !== OTHER_ASCII;

export const WORD = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

export const exactly = (literal: string): Ban => [...literal].map((among) => ({ among }));

/**
 * Bans a marker. xgrammar 0.1 misreads a class that names a character outside ASCII. So where the rest of a marker is
 * telling enough, as in `<｜DSML｜`, each such character stands for any.
 */
export function markerBan(marker: string): Ban {
  const isTelling = [...marker].filter((character) => !isWide(character)).length >= 4;
  return exactly(isTelling ? marker.replace(/\P{ASCII}/gu, OTHER_WIDE) : marker);
}

/** The rest of a ban, part of which has been read. `null` is the end of one. */
interface Rest {
  readonly id: number;
  readonly step: Step;
  readonly next: Rest | null;
}

/** Links the steps of each ban. Equal rests are one object, which keeps the automaton small. */
function linker(): (ban: Ban) => Rest[] {
  const known = new Map<string, Rest>();
  const link = (next: Rest | null, step: Step): Rest => {
    const key = `${next?.id} ${step.negated} ${step.repeats} ${step.among}`;
    if (!known.has(key)) known.set(key, { id: known.size, step, next });
    return known.get(key) as Rest;
  };
  return (ban) => [ban.reduceRight(link, null) ?? []].flat();
}

const takes = ({ among, negated = false }: Step, symbol: string): boolean =>
  (among.includes(symbol) || (isWide(symbol) && among.includes(OTHER_WIDE))) !== negated;

/** What is left of `rests` after `symbol`, or `undefined` if it completes a ban. */
function advance(rests: readonly Rest[], symbol: string): Rest[] | undefined {
  const left = new Set<Rest>();
  for (const first of rests) {
    for (let rest: Rest | null = first; rest; rest = rest.step.repeats ? rest.next : null) {
      if (!takes(rest.step, symbol)) continue;
      const next = rest.step.repeats ? rest : rest.next;
      if (!next) return undefined;
      left.add(next);
    }
  }
  return [...left].sort((a, b) => a.id - b.id);
}

const completes = (rests: readonly Rest[], follower: string): boolean =>
  [...follower].reduce<readonly Rest[] | undefined>((left, symbol) => left && advance(left, symbol), rests) ===
  undefined;

/** The characters that `symbols` stand for, where `named` are all that have a symbol of their own. */
function classOf(symbols: readonly string[], named: readonly string[]): Expression {
  const narrow = ASCII.filter((each) => symbols.includes(named.includes(each) ? each : OTHER_ASCII));
  if (symbols.includes(OTHER_WIDE)) {
    const wideLeftOut = named.filter((each) => isWide(each) && !symbols.includes(each));
    return characters([...ASCII.filter((each) => !narrow.includes(each)), ...wideLeftOut], true);
  }
  const ofAscii = narrow.length > 1 ? [characters(narrow)] : narrow.map(text);
  return choice([...ofAscii, ...symbols.filter(isWide).map(text)]);
}

export function freeText(rules: Rules, hint: string, description: FreeText): Expression {
  return rules.once(JSON.stringify(description), hint, () => {
    const { bans, openingBans = [], followers = [], nonEmpty = false } = description;
    const link = linker();
    const anywhere = bans.flatMap(link);
    const named = [...new Set([...bans, ...openingBans].flat().flatMap(({ among }) => [...among]))].filter(
      (symbol) => symbol !== OTHER_WIDE && symbol !== OTHER_ASCII,
    );

    const states = new Map<string, { name: string; rests: readonly Rest[] }>();
    const nameOf = (rests: readonly Rest[]): string => {
      const key = rests.map(({ id }) => id).join();
      if (!states.has(key)) states.set(key, { name: rules.declare(hint), rests });
      return states.get(key)?.name as string;
    };
    const bodyOf = (rests: readonly Rest[], mayEnd: boolean): Expression => {
      const live = [...rests, ...anywhere];
      const byTarget = new Map<string, string[]>();
      for (const symbol of [OTHER_ASCII, OTHER_WIDE, ...named]) {
        const left = advance(live, symbol);
        if (left) byTarget.set(nameOf(left), [...(byTarget.get(nameOf(left)) ?? []), symbol]);
      }
      return choice([
        ...(mayEnd && !followers.some((follower) => completes(rests, follower)) ? [""] : []),
        ...[...byTarget].map(([target, symbols]) => sequence(classOf(symbols, named), target)),
        ...(description.escape ? [sequence(description.escape, nameOf([]))] : []),
      ]);
    };

    const start = openingBans.length > 0 || nonEmpty ? bodyOf(openingBans.flatMap(link), !nonEmpty) : nameOf([]);
    // A map's loop also visits what is added to it.
    for (const { name, rests } of states.values()) rules.define(name, bodyOf(rests, true));
    return start;
  });
}
