/** How a call ends: its closers, the repairs that stand in for them, and the rest of a malformed one. */
import { Cursor, Gap, On, When } from "../../assembly/abi/edges.js";
import { Reads } from "../../assembly/abi/graph.js";
import { Repair } from "../../assembly/abi/outcome.js";
import { amended, type Move, markers, move, otherwise, State, type Traits } from "./states.js";

/** The markup around a call. */
export interface Surroundings {
  /** Where reading goes on once the call has ended. */
  after: State;
  endOfTurn: readonly string[];
  /** The first markers of the calls that may come next. */
  openers: readonly string[];
  sectionClosers: readonly string[];
  separators: readonly string[];
  reasoningClosers: readonly string[];
}

const ENDS_ARGUMENTS: Traits = { endsArguments: true, commits: true };
/** For a marker that ends the call, but is not its own: it is left for what follows the call to read. */
const ENDS_BEFORE: Traits = { cursor: Cursor.Peek, commits: true, endsCall: true, weak: true };

/** Brackets and backticks are too common in arguments to end anything that has gone wrong. */
export const isBracket = (text: string): boolean => /^[[\](){}`,;]+$/.test(text);

export class Closers {
  /** Where a malformed call is read on. */
  readonly rest: State;
  /** The markers that may follow a whole call. */
  readonly followers: readonly string[];
  /** `closing[i]` expects the closer at `i`. */
  private readonly closing: State[];
  /** After the last closer, where a stray repeat of any of them is still markup. */
  private readonly closed: State;

  constructor(
    readonly spellings: readonly (readonly string[])[],
    readonly around: Surroundings,
    private readonly field: string,
  ) {
    const { after, openers, sectionClosers, endOfTurn } = around;
    this.followers = [...openers, ...sectionClosers, ...endOfTurn].filter((text) => !isBracket(text));
    const repeats = spellings.flat().filter((text) => !isBracket(text) && !this.followers.includes(text));
    this.closed = repeats.length > 0 ? new State([otherwise(after)]) : after;
    if (repeats.length > 0) this.closed.add(markers(repeats, this.closed, { commits: true, weak: true }));
    this.closing = spellings.map(() => new State());
    this.closing.forEach((state, at) => {
      if (at === 0) return;
      const doubled = markers(spellings[at - 1] ?? [], state, { repairs: Repair.StrayTag, commits: true, weak: true });
      state.add([...this.moves(at), ...doubled, otherwise(after, { repairs: Repair.MissingCloser, endsCall: true })]);
    });
    const lastCloser = sectionClosers.at(-1);
    const recovers = ({ text }: Move) => !isBracket(text) || (text === lastCloser && text.startsWith("`"));
    this.rest = new State(this.moves(0).filter(recovers), Reads.Rest);
  }

  /** The moves that end the call from where the closer at `from` is due. */
  moves(from: number): Move[] {
    const { after, openers, sectionClosers, separators, endOfTurn } = this.around;
    const missing = this.spellings.length > 0 ? Repair.MissingCloser : Repair.None;
    const own = this.spellings.slice(from).flatMap((texts, skipped) => {
      const next = this.closing[from + skipped + 1];
      const repairs = skipped ? missing : Repair.None;
      const traits = { ...ENDS_ARGUMENTS, sureWhenCut: true, repairs, endsCall: !next, field: this.field };
      // A closer that also ends the turn is left for prose to read.
      return texts.map((text) =>
        !next && endOfTurn.includes(text)
          ? move(On.Marker, text, after, { ...traits, cursor: Cursor.Peek })
          : move(On.Marker, text, next ?? this.closed, traits),
      );
    });
    const outer = [...sectionClosers, ...(missing ? [] : separators)];
    return [
      ...own,
      ...markers(endOfTurn, after, { ...ENDS_BEFORE, sureWhenCut: true }),
      ...markers(outer, after, { ...ENDS_BEFORE, endsArguments: true, repairs: missing, sureWhenCut: true }),
      ...markers(
        openers.filter((text) => !isBracket(text)),
        after,
        { ...ENDS_BEFORE, endsArguments: true, repairs: missing },
      ),
    ];
  }

  /** After the arguments. `repairsBrackets` lets one `}` or `]` too many pass. */
  afterArguments(repairsBrackets: boolean): State {
    const { after, openers, sectionClosers } = this.around;
    const hasClosers = this.spellings.length > 0;
    const state = new State(hasClosers ? this.moves(0) : [otherwise(after, { endsCall: true })]);
    if (!repairsBrackets) return state;
    const repairs = Repair.ExtraBracket;
    const extra = new State([
      ...amended(this.moves(0), { repairs }),
      move(On.End, "", after, { repairs, commits: true, endsCall: true }),
    ]);
    if (!hasClosers) {
      extra.add(markers(openers, after, { ...ENDS_BEFORE, repairs }));
      extra.add([otherwise(after, { cursor: Cursor.Rewind, endsCall: true })]);
    }
    // With nothing around it, a call ends at the next character, whitespace too.
    const gap = hasClosers || sectionClosers.length > 0 ? Gap.Any : Gap.None;
    const brackets = ["}", "]"].filter((text) => !sectionClosers.includes(text));
    return state.add(markers(brackets, extra, { gap, weak: true }));
  }

  /** After the opener of a call that has no body. */
  withoutArguments(): State {
    return this.spellings.length > 0
      ? new State(this.moves(0))
      : new State([otherwise(this.around.after, { ...ENDS_ARGUMENTS, endsCall: true })]);
  }

  /** After a literal that stopped short of its last bracket. */
  unclosed(repairsBrackets: boolean): State {
    const { after, endOfTurn } = this.around;
    const repairs = Repair.MissingBracket;
    const state = new State(markers(endOfTurn, after, { ...ENDS_BEFORE, sureWhenCut: true, repairs }));
    return repairsBrackets ? state.add(amended(this.moves(0), { repairs, when: When.OneBraceOpen })) : state;
  }

  /** Moves from inside a value: the whole closing sequence and then a follower, which `end` turns into moves. */
  sequence(prefixes: readonly string[], end: (followers: readonly string[]) => Move[]): Move[] {
    const [first, ...others] = this.spellings;
    if (!first) return [];
    const ahead = end(this.followers);
    const afterFirst = others.reduceRight(
      (next, texts) => new State([...markers(texts, next), ...amended(ahead, { when: When.Unwrapped })]),
      new State(ahead),
    );
    const texts = prefixes.flatMap((prefix) => first.map((text) => prefix + text));
    return markers(texts, afterFirst, { when: When.TopLevel, weak: true });
  }
}
