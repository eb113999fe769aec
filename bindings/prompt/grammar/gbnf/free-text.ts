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
/** A third stands for the end of the text. */
const THE_END = "\uFDD2";
const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));

/** A step that takes more, such as any letter of a name, is a class and no spelling. */
const MOST_LETTERS_A_STEP = 4;

const isWide = (symbol: string): boolean => symbol > "\x7f" && symbol !== OTHER_ASCII;

export const WORD = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

export const exactly = (literal: string): Ban => [...literal].map((among) => ({ among }));

/** Bans only a text that ends with the pattern. */
export const atEnd = (ban: Ban): Ban => [...ban, { among: THE_END }];

/** xgrammar 0.1 misreads a class that names a character outside ASCII, so here each such character stands for any. */
export const roughly = (literal: string): Ban => exactly(literal.replace(/\P{ASCII}/gu, OTHER_WIDE));

/** Bans a marker: roughly, where its ASCII is telling enough, as in `<｜DSML｜`. */
export function markerBan(marker: string): Ban {
  const isTelling = [...marker].filter((character) => !isWide(character)).length >= 4;
  return isTelling ? roughly(marker) : exactly(marker);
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

/** The steps that can take the next character: a step that repeats may be passed over. */
const nextSteps = ({ step, next }: Rest): Step[] => (step.repeats && next ? [step, ...nextSteps(next)] : [step]);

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
function classOf(symbols: ReadonlySet<string>, named: ReadonlySet<string>): Expression {
  const has = (character: string) => symbols.has(named.has(character) ? character : OTHER_ASCII);
  if (symbols.has(OTHER_WIDE))
    return characters(
      [...ASCII, ...[...named].filter(isWide)].filter((character) => !has(character)),
      true,
    );
  const narrow = symbols.has(OTHER_ASCII) ? ASCII.filter(has) : [...symbols].filter((symbol) => !isWide(symbol));
  const ofAscii = narrow.length > 1 ? [characters(narrow)] : narrow.map(text);
  return choice([...ofAscii, ...[...symbols].filter(isWide).map(text)]);
}

/** The states of one set of bans. A state is the rests of those that the text so far has begun. */
class Automaton {
  private readonly link = linker();
  private readonly anywhere: readonly Rest[];
  /** The characters of which the bans are spelled. */
  private readonly letters = new Set<string>();
  private readonly states = new Map<string, string>();
  private readonly unwritten: [name: string, rests: readonly Rest[]][] = [];

  constructor(
    private readonly rules: Rules,
    private readonly hint: string,
    private readonly description: FreeText,
  ) {
    this.anywhere = description.bans.flatMap(this.link);
  }

  start(openingBans: readonly Ban[], nonEmpty: boolean): Expression {
    const rests = openingBans.flatMap(this.link);
    for (const { among } of [...this.description.bans, ...openingBans].flat())
      if (among.length <= MOST_LETTERS_A_STEP)
        for (const letter of among) if (!isWide(letter)) this.letters.add(letter);
    const start = nonEmpty ? this.body(rests, false) : this.state(rests);
    for (let next = this.unwritten.pop(); next; next = this.unwritten.pop())
      this.rules.define(next[0], this.body(next[1], true));
    return start;
  }

  private state(rests: readonly Rest[]): string {
    const key = rests.map(({ id }) => id).join();
    let name = this.states.get(key);
    if (name === undefined) {
      name = this.rules.declare(this.hint);
      this.states.set(key, name);
      this.unwritten.push([name, rests]);
    }
    return name;
  }

  private body(rests: readonly Rest[], mayEnd: boolean): Expression {
    const { followers = [], escape: escaped } = this.description;
    const live = [...rests, ...this.anywhere];
    const named = new Set(live.flatMap(nextSteps).flatMap(({ among }) => [...among]));
    named.delete(OTHER_WIDE);
    const endsInBan = named.delete(THE_END);
    const byTarget = new Map<string, Set<string>>();
    for (const symbol of [OTHER_ASCII, OTHER_WIDE, ...named]) {
      const left = advance(live, symbol);
      if (!left) continue;
      const target = this.state(left);
      byTarget.set(target, (byTarget.get(target) ?? new Set<string>()).add(symbol));
    }
    return choice([
      ...(mayEnd && !endsInBan && !followers.some((follower) => completes(rests, follower)) ? [""] : []),
      ...[...byTarget].map(([target, symbols]) => {
        const isNearlyAny = symbols.has(OTHER_ASCII) && symbols.has(OTHER_WIDE);
        const isWord = symbols.size > WORD.length / 2 && ![...symbols].some((symbol) => symbol > "\x7f");
        if (rests.length === 0 || !(isNearlyAny || isWord)) return sequence(classOf(symbols, named), target);
        return this.inParts([...(isWord ? symbols : [...named].filter((each) => !symbols.has(each)))], !isWord, target);
      }),
      ...(escaped ? [sequence(escaped, this.state([]))] : []),
    ]);
  }

  /**
   * A wide class of characters, then `target`. xgrammar tries each token that a class can start, which for one this
   * wide takes about 70 ms. So the class is cut into parts that all states share, and each is tried once.
   */
  private inParts(members: readonly string[], negated: boolean, target: string): Expression {
    const { rules, hint, letters } = this;
    const rest = negated ? [...new Set([...letters, ...members])] : members.filter((each) => !letters.has(each));
    const apart = [...letters].filter((each) => members.includes(each) !== negated);
    const classes = [...(rest.length > 0 ? [characters(rest, negated)] : []), ...apart.map(text)];
    return rules.named(hint, choice(classes.map((each) => rules.named(hint, sequence(each, target)))));
  }
}

/** Texts that differ only in how they start share their other states, which a server is slow to compile. */
const automata = new WeakMap<Rules, Map<string, Automaton>>();

export function freeText(rules: Rules, hint: string, description: FreeText): Expression {
  return rules.once(JSON.stringify(description), hint, () => {
    const { openingBans = [], nonEmpty = false, ...shared } = description;
    const known = automata.get(rules) ?? new Map<string, Automaton>();
    const key = JSON.stringify(shared);
    const automaton = known.get(key) ?? new Automaton(rules, hint, shared);
    automata.set(rules, known.set(key, automaton));
    return automaton.start(openingBans, nonEmpty);
  });
}
