/** How a call ends: its closers, the repairs that stand in for them, and the rest of a malformed one. */
import { Action, Cursor, Gap, On, When } from "../../../assembly/abi/edges.js";
import { Reads } from "../../../assembly/abi/graph.js";
import { Repair } from "../../../assembly/abi/outcome.js";
import { isBracket } from "../../format/syntax.js";
import { build, rewindTo } from "./patterns.js";
import { amended, type Move, markerMoves, markers, move, otherwise, State, type Traits } from "./states.js";

/** The markup around a call. */
export interface Surroundings {
  /** Where reading goes on once the call has ended. */
  after: State;
  endOfTurn: readonly string[];
  /** The first markers of a message's header. */
  headerStarts: readonly string[];
  /** Markers that mean nothing. */
  ignored: readonly string[];
  /** The first markers of the calls that may come next. */
  openers: readonly string[];
  sectionClosers: readonly string[];
  separators: readonly string[];
  reasoningClosers: readonly string[];
  lenient: boolean;
  inSection?: boolean;
  /** A further call in the same wrapper: its first markers, and the state that reads its opener. */
  another?: { markers: readonly string[]; opener: State } | undefined;
}

const ENDS_ARGUMENTS: Traits = { endsArguments: true, commits: true };
/** For a marker that ends the call, but is not its own: it is left for what follows the call to read. */
const ENDS_BEFORE: Traits = { cursor: Cursor.Peek, commits: true, endsCall: true, weak: true };

export const CLOSING_BRACKETS = [")", "]", "}"];

/** A format's own markup may start with a bracket, as `]</calls>` does. It must win over a bracket too many. */
export const startingWith = (brackets: readonly string[], texts: readonly string[]): string[] =>
  texts.filter((text) => brackets.some((bracket) => text.startsWith(bracket)));

export class Closers {
  /** Where a malformed call is read on. */
  readonly rest: State;
  /** The markers that may follow a whole call. */
  readonly followers: readonly string[];
  /** Those of them that open a call. */
  readonly callOpeners: readonly string[];
  /** `closing[i]` expects the closer at `i`. */
  private readonly closing: State[];
  /** After the last closer, where a stray repeat of any of them is still markup. */
  private readonly closed: State;

  constructor(
    readonly spellings: readonly (readonly string[])[],
    readonly around: Surroundings,
    private readonly field: string,
  ) {
    const { after, openers, sectionClosers, endOfTurn, headerStarts, ignored, reasoningClosers } = around;
    this.followers = [...openers, ...sectionClosers, ...endOfTurn, ...headerStarts].filter((text) => !isBracket(text));
    this.callOpeners = openers.filter((text) => !isBracket(text));
    const repeats = spellings.flat().filter((text) => !isBracket(text) && !this.followers.includes(text));
    this.closed = repeats.length > 0 ? new State([otherwise(after)]) : after;
    if (repeats.length > 0) this.closed.add(markers(repeats, this.closed, { commits: true, weak: true }));
    this.closing = spellings.map(() => new State());
    this.closing.forEach((state, at) => {
      if (at === 0) return;
      const doubled = markers(spellings[at - 1] ?? [], state, { repairs: Repair.StrayTag, commits: true, weak: true });
      this.addOptionalClosers(state.add(doubled), at);
    });
    const lastCloser = sectionClosers.at(-1);
    const recovers = ({ text }: Move) => !isBracket(text) || (text === lastCloser && text.startsWith("`"));
    // After a call's opener in a string, any of these may be that inner call's.
    const outsideString = { when: When.NoCallInString };
    this.rest = new State(
      [
        ...amended([...this.moves(0).filter(recovers), ...markers(ignored, after, ENDS_BEFORE)], outsideString),
        ...this.endsOfTurn(),
        ...markers(reasoningClosers, after, { ...ENDS_BEFORE, when: When.OwesCloser }),
      ],
      Reads.Rest,
    );
    // In a list, a call has no closer but its own last bracket.
    if (around.inSection && spellings.length === 0)
      this.rest.add([move(On.Closed, "", after, { endsCall: true, ...outsideString })]);
  }

  /** The whitespace that may follow the arguments. With nothing around it, a call ends at the next character. */
  get gap(): Gap {
    return this.spellings.length > 0 || this.around.sectionClosers.length > 0 ? Gap.Any : Gap.None;
  }

  /** The moves that end the turn, and with it the call. A new message's header is as good as the last one's end. */
  endsOfTurn(traits?: Traits): Move[] {
    const { after, endOfTurn, headerStarts } = this.around;
    return [
      ...markers(endOfTurn, after, { ...ENDS_BEFORE, sureWhenCut: true, ...traits }),
      ...markers(headerStarts, after, {
        ...ENDS_BEFORE,
        action: Action.EndTurn,
        repairs: Repair.MissingCloser,
        ...traits,
      }),
    ];
  }

  /** The moves that pass over ignored markers in `state`. */
  skipIgnored(state: State): Move[] {
    return markers(this.around.ignored, state, { commits: true, weak: true });
  }

  /** The moves that drop a closing tag that nothing opened, such as `</invoke>`, and go on as `next`. */
  strayTags(next: State, fallback?: readonly Move[]): Move[] {
    const dropped = new State([otherwise(next, { commits: true, repairs: Repair.StrayTag })]);
    return amended(markerMoves(build("</{skip}>", dropped, { field: this.field, fallback }).moves), { weak: true });
  }

  /** A reasoning closer is stray before the closer at `from`. Anywhere else it ends the call. */
  private reasoningEnds(from: number): Move[] {
    const { after, reasoningClosers } = this.around;
    const ends = new State(markers(reasoningClosers, after, { ...ENDS_BEFORE, repairs: Repair.MissingCloser }));
    const closers = this.spellings[from] ?? [];
    const own = this.moves(from).filter(({ text, cursor }) => closers.includes(text) && cursor === Cursor.Advance);
    const ahead = new State([...amended(own, { repairs: Repair.StrayTag }), ...rewindTo(ends)]);
    return markers(reasoningClosers, ahead, { weak: true });
  }

  /** Makes `state` one in which the closers from `from` on may come, but the call is whole without them. */
  private addOptionalClosers(state: State, from: number): State {
    const end = otherwise(this.around.after, { repairs: Repair.MissingCloser, endsCall: true });
    return state.add([
      ...this.moves(from),
      ...this.reasoningEnds(from),
      ...this.strayTags(state, rewindTo(new State([end])).slice(0, 1)),
      ...this.skipIgnored(state),
      end,
    ]);
  }

  /** The moves that end the call from where the closer at `from` is due. */
  moves(from: number): Move[] {
    const { after, sectionClosers, separators, endOfTurn } = this.around;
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
      ...this.endsOfTurn(),
      ...markers(outer, after, { ...ENDS_BEFORE, endsArguments: true, repairs: missing, sureWhenCut: true }),
      ...markers(this.callOpeners, after, { ...ENDS_BEFORE, endsArguments: true, repairs: missing }),
    ];
  }

  /** After the arguments. `extraBrackets` may stand there as a slip; with `many`, any number of them. */
  afterArguments(extraBrackets: readonly string[], many = false): State {
    const { after, openers, sectionClosers, separators, endOfTurn, ignored, another } = this.around;
    const hasClosers = this.spellings.length > 0;
    const state = new State(hasClosers ? this.moves(0) : [otherwise(after, { endsCall: true })]);
    if (another) state.add(markers(another.markers, another.opener, { ...ENDS_BEFORE, repairs: Repair.MissingCloser }));
    const afterStray = this.addOptionalClosers(new State(), 0);
    const inCloserPlace = [...this.reasoningEnds(0), ...this.strayTags(afterStray)];
    if (hasClosers) state.add([...inCloserPlace, ...this.skipIgnored(state)]);

    const repairs = Repair.ExtraBracket;
    const { gap } = this;
    const brackets = extraBrackets.filter((text) => !sectionClosers.includes(text));
    const own = startingWith(brackets, [...sectionClosers, ...separators, ...endOfTurn, ...ignored, ...openers]);
    if (!hasClosers) state.add(markers(own, after, { ...ENDS_BEFORE, gap }));
    if (many) return state.add(markers(brackets, state, { gap, repairs, commits: true, weak: true }));
    const extra = new State([
      ...amended([...this.moves(0), ...(hasClosers ? inCloserPlace : [])], { repairs }),
      move(On.End, "", after, { repairs, commits: true, endsCall: true }),
    ]);
    if (!hasClosers) {
      extra.add(markers(openers, after, { ...ENDS_BEFORE, repairs }));
      extra.add([otherwise(after, { cursor: Cursor.Rewind, endsCall: true })]);
    }
    return state.add(markers(brackets, extra, { gap, weak: true }));
  }

  /** After the opener of a call that has no body. */
  withoutArguments(): State {
    return this.spellings.length > 0
      ? new State(this.moves(0))
      : new State([otherwise(this.around.after, { ...ENDS_ARGUMENTS, endsCall: true })]);
  }

  /** After a literal that stopped short of its last bracket, which closers stand in for under the conditions `when`. */
  unclosed(when: When): State {
    const repairs = Repair.MissingBracket;
    return new State([...this.endsOfTurn({ repairs }), ...amended(this.moves(0), { repairs, when })]);
  }

  /** Moves from inside a value: the whole closing sequence and then a follower, which `end` turns into moves. */
  sequence(end: (followers: readonly string[]) => Move[]): Move[] {
    const [first, ...others] = this.spellings;
    if (!first) return [];
    const ahead = end(this.followers);
    const afterFirst = others.reduceRight(
      (next, texts) => new State([...markers(texts, next), ...amended(ahead, { when: When.Unwrapped })]),
      new State(ahead),
    );
    return markers(first, afterFirst, { when: When.TopLevel, weak: true });
  }
}
