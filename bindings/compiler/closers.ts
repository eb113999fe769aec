/** How a call ends: its closers, the repairs that stand in for them, and the rest of a malformed one. */
import { Flag, Gap, On, Reads, When } from "../../assembly/layout.js";
import { amended, type Move, markers, move, otherwise, State } from "./states.js";

/** The markup around a call. */
export interface Surroundings {
  /** Where reading goes on once the call has ended. */
  after: State;
  endOfTurn: readonly string[];
  /** The first tokens of the calls that may come next. */
  openers: readonly string[];
  sectionClosers: readonly string[];
  separators: readonly string[];
  reasoningClosers: readonly string[];
}

const ENDS = Flag.EndArguments | Flag.Commit;

/** Brackets and backticks are too common in arguments to end anything that has gone wrong. */
export const isBracket = (text: string): boolean => /^[[\](){}`,;]+$/.test(text);

export class Closers {
  /** Where a malformed call is read on. */
  readonly rest: State;
  /** The tokens that may follow a whole call. */
  readonly followers: readonly string[];
  /** `closing[i]` expects the closer at `i`. */
  private readonly closing: State[];
  /** After the last closer, where a stray repeat of any of them is still markup. */
  private readonly closed: State;

  constructor(
    readonly tokens: readonly (readonly string[])[],
    readonly around: Surroundings,
    private readonly field: string,
  ) {
    const { after, openers, sectionClosers, endOfTurn } = around;
    this.followers = [...openers, ...sectionClosers, ...endOfTurn].filter((text) => !isBracket(text));
    const repeats = tokens.flat().filter((text) => !isBracket(text) && !this.followers.includes(text));
    this.closed = repeats.length > 0 ? new State([otherwise(after)]) : after;
    if (repeats.length > 0) this.closed.add(markers(repeats, this.closed, { flags: Flag.Commit, weak: true }));
    this.closing = tokens.map(() => new State());
    this.closing.forEach((state, at) => {
      if (at === 0) return;
      const doubled = markers(tokens[at - 1] ?? [], state, { flags: Flag.Repair | Flag.Commit, weak: true });
      state.add([...this.moves(at), ...doubled, otherwise(after, Flag.Repair | Flag.EndCall)]);
    });
    const lastToken = sectionClosers.at(-1);
    const recovers = ({ text }: Move) => !isBracket(text) || (text === lastToken && text.startsWith("`"));
    this.rest = new State(this.moves(0).filter(recovers), Reads.Rest);
  }

  /** The moves that end the call from where the closer at `from` is due. */
  moves(from: number): Move[] {
    const { after, openers, sectionClosers, separators, endOfTurn } = this.around;
    const missing = this.tokens.length > 0 ? Flag.Repair : 0;
    const ends = Flag.Peek | Flag.Commit | Flag.EndCall;
    const own = this.tokens.slice(from).flatMap((texts, skipped) => {
      const next = this.closing[from + skipped + 1];
      const flags = ENDS | Flag.SureWhenCut | (skipped ? Flag.Repair : 0) | (next ? 0 : Flag.EndCall);
      // A closer that also ends the turn is left for prose to read.
      return texts.map((text) =>
        !next && endOfTurn.includes(text)
          ? move(On.Marker, text, after, { flags: flags | Flag.Peek, field: this.field })
          : move(On.Marker, text, next ?? this.closed, { flags, field: this.field }),
      );
    });
    const outer = [...sectionClosers, ...(missing ? [] : separators)];
    return [
      ...own,
      ...markers(endOfTurn, after, { flags: ends | Flag.SureWhenCut, weak: true }),
      ...markers(outer, after, { flags: ends | ENDS | missing | Flag.SureWhenCut, weak: true }),
      ...markers(
        openers.filter((text) => !isBracket(text)),
        after,
        { flags: ends | ENDS | missing, weak: true },
      ),
    ];
  }

  /** After the arguments. `repairsBrackets` lets one `}` or `]` too many pass. */
  afterArguments(repairsBrackets: boolean): State {
    const { after, openers, sectionClosers } = this.around;
    const hasClosers = this.tokens.length > 0;
    const state = new State(hasClosers ? this.moves(0) : [otherwise(after, Flag.EndCall)]);
    if (!repairsBrackets) return state;
    const repairs = Flag.Repair | Flag.Commit | Flag.EndCall;
    const extra = new State([...amended(this.moves(0), Flag.Repair), move(On.End, "", after, { flags: repairs })]);
    if (!hasClosers) {
      extra.add(markers(openers, after, { flags: repairs | Flag.Peek, weak: true }));
      extra.add([otherwise(after, Flag.Unread | Flag.EndCall)]);
    }
    // With nothing around it, a call ends at the next character, whitespace too.
    const gap = hasClosers || sectionClosers.length > 0 ? Gap.Any : Gap.None;
    const brackets = ["}", "]"].filter((text) => !sectionClosers.includes(text));
    return state.add(markers(brackets, extra, { gap, weak: true }));
  }

  /** After the opener of a call that has no body. */
  withoutArguments(): State {
    return this.tokens.length > 0
      ? new State(this.moves(0))
      : new State([otherwise(this.around.after, ENDS | Flag.EndCall)]);
  }

  /** After a literal that stopped short of its last bracket. */
  unclosed(repairsBrackets: boolean): State {
    const { after, endOfTurn } = this.around;
    const stops = Flag.Peek | Flag.Commit | Flag.EndCall | Flag.SureWhenCut | Flag.Repair;
    const state = new State(markers(endOfTurn, after, { flags: stops, weak: true }));
    return repairsBrackets ? state.add(amended(this.moves(0), Flag.Repair, When.OneBraceOpen)) : state;
  }

  /** Moves from inside a value: the whole closing sequence and then a follower, which `end` turns into moves. */
  sequence(prefixes: readonly string[], end: (followers: readonly string[]) => Move[]): Move[] {
    const [first, ...others] = this.tokens;
    if (!first) return [];
    const ahead = end(this.followers);
    const afterFirst = others.reduceRight(
      (next, texts) => new State([...markers(texts, next), ...amended(ahead, 0, When.Unwrapped)]),
      new State(ahead),
    );
    const texts = prefixes.flatMap((prefix) => first.map((text) => prefix + text));
    return markers(texts, afterFirst, { when: When.TopLevel, weak: true });
  }
}
