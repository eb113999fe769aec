/** The rule for a whole reply: reasoning, then text or a JSON answer, then calls. */
import { spellings } from "../../../format/patterns.js";
import type { Marker } from "../../../format/types.js";
import { describe, ToolsiftError } from "../../../shared/errors.js";
import { type Layout, writeInLayout } from "../../write/layout.js";
import { probeCall, read } from "../../write/read-back.js";
import { endOfThought, type Writing } from "../../write/writing.js";
import type { Request } from "../request.js";
import { callsRule, canCall } from "./calls.js";
import { jsonDialect } from "./dialects.js";
import { type Ban, freeText } from "./free-text.js";
import { gapsOf, spelled } from "./gaps.js";
import { AFTER_CALLS, type Hazards, NO_WORD, reasoningHazards, textHazards } from "./hazards.js";
import { choice, type Expression, optional, Rules, repeat, sequence, text } from "./rules.js";
import { Values } from "./values.js";

const anyOf = (markers: readonly Marker[]): Expression => choice(markers.flatMap(spellings).map(text));

/** Whether the parser still finds the layout's calls after `before`, and before `after`. */
function countsAfter(before: string, layout: Layout, after = ""): boolean {
  const calls = [probeCall(layout)];
  return read(before + writeInLayout(calls, layout) + after, calls, layout.format).toolCalls.length === 1;
}

export class Reply {
  readonly rules = new Rules();
  private readonly values: Values;
  private readonly writing: Writing;
  /** The calls that the request allows, in each layout. */
  private readonly layouts = new Map<Layout, Expression>();

  constructor(
    private readonly request: Request,
    layouts = request.writing.layouts,
  ) {
    const { writing, budget, tools, parallelCalls, needsCall } = request;
    this.writing = writing;
    this.values = new Values(
      this.rules,
      budget,
      writing.layouts.some(({ sortKeys }) => sortKeys),
      request.isChecked,
    );
    const leftOut = new Set(tools);
    for (const layout of layouts) {
      const callable = tools.filter((tool) => canCall(tool, layout));
      if (callable.length > 0) this.layouts.set(layout, callsRule(this.values, layout, callable, parallelCalls));
      for (const tool of callable) leftOut.delete(tool);
    }
    for (const { name } of leftOut) budget.leftOut(`the tool ${describe(name)}`);
    if (needsCall && this.layouts.size === 0)
      throw new ToolsiftError("invalid-tools", "A call is required, but this format can call none of the tools");
  }

  /** The reply from its start. */
  whole(): Expression {
    const { messages, end } = this.writing;
    const reply = messages ? this.messages(messages) : this.segments();
    return sequence(reply, optional(end ? sequence(text(end), this.rules.space) : ""));
  }

  /** The reply from its first call on, or `undefined` if it can have none. */
  fromCalls(): Expression | undefined {
    const calls = this.calls();
    return calls && sequence(calls, this.afterCalls(), optional(text(this.writing.end ?? "")));
  }

  /** The calls, in the layouts that pass `test`, after any whitespace that they allow. */
  private calls(test: (layout: Layout) => boolean = () => true, mayIndent = true): Expression | undefined {
    const options = [...this.layouts]
      .filter(([layout]) => test(layout))
      .map(([layout, rule]) => sequence(mayIndent ? spelled(this.rules, gapsOf(layout).before) : "", rule));
    return options.length > 0 ? this.rules.named("calls", choice(options)) : undefined;
  }

  private prose(
    hint: string,
    { bans, openingBans }: Hazards,
    followers: readonly string[],
    ...more: Ban[]
  ): Expression {
    return freeText(this.rules, hint, { bans, openingBans: [...openingBans, ...more], followers });
  }

  private text(followers: readonly string[] = []): Expression {
    return this.prose("text", textHazards(this.writing.format), followers);
  }

  /** The JSON answer that the request asks for, if it does. */
  private json(): Expression | undefined {
    const { answer } = this.request;
    if (!answer) return undefined;
    const dialect = jsonDialect(this.rules, textHazards(this.writing.format).markers);
    return sequence(this.rules.space, this.values.literal(answer, dialect), this.rules.space);
  }

  /** Up to two of the markers that mean nothing where they stand. */
  private ignored(place: "anywhere" | "segment"): Expression {
    const { ignore = [] } = this.writing.format;
    const markers = ignore.filter(({ where = "anywhere" }) => where === place).map(({ marker }) => marker);
    return markers.length > 0
      ? repeat(this.rules.named("markup", sequence(this.rules.space, anyOf(markers))), 0, 2)
      : "";
  }

  /** Some templates put a turn's text after its calls. */
  private afterCalls(): Expression {
    const { format } = this.writing;
    const closers = optional(anyOf(format.wrappers?.map(({ close }) => close) ?? []));
    const markup = sequence(closers, this.ignored("anywhere"));
    return sequence(this.prose("text", textHazards(format), [], AFTER_CALLS), markup, markup && this.rules.space);
  }

  /** `content` with the markup that may stand around it, such as `<answer>`. */
  private wrapped(content: Expression): Expression {
    const { rules } = this;
    const inner = rules.named("content", sequence(this.ignored("segment"), content));
    const wrappings = (this.writing.format.wrappers ?? []).map(({ open, close }) =>
      sequence(rules.space, anyOf([open]), inner, optional(sequence(anyOf([close]), rules.space))),
    );
    const around = this.ignored("anywhere");
    return rules.named("content", sequence(around, choice([inner, ...wrappings]), around, around && rules.space));
  }

  /** What follows reasoning, in a format that is no run of messages. */
  private answer(): Expression {
    const calls = this.calls();
    const [json, { needsCall, parallelCalls }] = [this.json(), this.request];
    if (needsCall || json) {
      // Some templates write an empty text before the calls.
      const forced = calls ? [this.wrapped(calls), sequence(this.wrapped(""), calls)] : [];
      return choice([...forced, ...(json ? [this.wrapped(json)] : [])]);
    }
    const said = this.wrapped(this.text());
    if (!calls) return said;
    // A call with no opener counts only at the start of a line.
    const isInLine = (layout: Layout) => countsAfter("a", layout);
    const inLine = this.calls(isInLine, false);
    const onNewLine = this.calls((layout) => !isInLine(layout) && countsAfter("a\n", layout), false);
    const later = [...(inLine ? [inLine] : []), ...(onNewLine ? [sequence(text("\n"), onNewLine)] : [])];
    const after = this.afterCalls();
    const first = [...this.layouts.keys()].every(isInLine) ? [] : [sequence(calls, after)];
    // A call in a code fence is only quoted, so a further one may follow its text.
    const runs = later.length > 0 ? repeat(sequence(choice(later), after), 0, parallelCalls ? 2 : 1) : "";
    return choice([...first, sequence(said, runs)]);
  }

  private segments(): Expression {
    const { format } = this.writing;
    const { reasoning: tags = [] } = format;
    const { reasoning, startInReasoning, needsCall, answer: json } = this.request;
    const answer = this.rules.named("answer", this.answer());
    if (tags.length === 0 || !reasoning) return answer;

    const closers = tags.map(({ close }) => close);
    const thought = this.prose("thought", reasoningHazards(format), closers.flatMap(spellings));
    const closed = sequence(anyOf(closers), answer);
    // Where the parser takes a call in open reasoning, the call ends it.
    const opener = spellings(tags[0]?.open)[0] ?? "";
    const calls = this.calls((layout) => countsAfter(`${opener}a`, layout), false);
    const ended = calls && !needsCall && !json ? sequence(calls, this.afterCalls()) : calls;
    // A call that more reasoning follows is a draft.
    const [start, end] = [`${opener}a`, `a${spellings(closers[0])[0]}`];
    const draft = this.calls((layout) => countsAfter(start, layout) && !countsAfter(start, layout, end), false);
    const drafted = sequence(
      draft ? repeat(sequence(draft, this.moreThought(closers.flatMap(spellings)))) : "",
      closed,
    );
    const rest = sequence(thought, choice([drafted, ...(ended ? [ended] : [])]));
    if (startInReasoning) return rest;
    // With thinking off, some models write the closer alone.
    return choice([
      answer,
      sequence(this.rules.space, choice([sequence(anyOf(tags.map(({ open }) => open)), rest), closed])),
    ]);
  }

  /** Reasoning after a draft. It has a word, without which the parser would take the draft for a call. */
  private moreThought(followers: readonly string[]): Expression {
    const { rules } = this;
    const { bans } = reasoningHazards(this.writing.format);
    const word = freeText(rules, "thought", { bans, followers, openingBans: [NO_WORD], nonEmpty: true });
    return sequence(rules.space, word);
  }

  private messages({
    reasoning: header,
    text: final,
    preamble = final,
    between,
  }: NonNullable<Writing["messages"]>): Expression {
    const { format } = this.writing;
    const { reasoning, startInReasoning, needsCall } = this.request;
    const [calls, json] = [this.calls(), this.json()];
    const isFree = !needsCall && !json;
    const said = isFree ? this.text([between]) : "";
    // Some templates write an empty text before the calls.
    const opening = optional(sequence(anyOf([preamble, final]), said, text(between)));
    const answer = this.rules.named(
      "answer",
      choice([
        ...(calls ? [sequence(opening, calls)] : []),
        ...(needsCall ? [] : [sequence(text(final), json ?? said)]),
      ]),
    );
    const ending = endOfThought(this.writing);
    const thought = () => sequence(this.prose("thought", reasoningHazards(format), [ending]), text(ending));
    if (startInReasoning && ending) return sequence(thought(), answer);
    // Where `between` only starts a message, a model may repeat the one that the prompt ends in.
    const start = header && reasoning ? sequence(text(header), thought()) : format.messages ? "" : text(between);
    const reply = sequence(optional(start), answer);
    // Output that starts with no header is text, unless a header can start with any word.
    return isFree && read("a b", [], format).content === "a b" ? choice([reply, said]) : reply;
  }
}
