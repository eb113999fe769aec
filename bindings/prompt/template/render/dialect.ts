/** Finds what a template needs, by rendering fixed probe conversations and looking for their marks. */
import type { Variables } from "../jinja/index.js";
import { markersIn } from "../markers.js";
import { type CallWriter, plainWriter } from "./call-writer.js";
import type { Conversation } from "./conversation.js";
import { ARGUMENT_KEY, MARK, type Mark, type Marked, positionsIn, probe, TOOL_NAME } from "./marks.js";
import * as rewrites from "./rewrites.js";
import { choices, likeliestShape, type Shape, toVariables } from "./shape.js";

/** Runs a template, with its tokens and the caller's variables. */
export type Run = (variables: Variables) => string;

/** How to hand a conversation to one template. */
export class Dialect {
  constructor(
    private readonly run: Run,
    readonly shape: Shape = likeliestShape,
    readonly rewrites: readonly rewrites.Rewrite[] = [],
    private readonly writeCalls: CallWriter = plainWriter,
  ) {}

  /** What the template is run with. transformers sets `documents` and `tools` to None where there are none. */
  variablesFor(conversation: Conversation, variables: Variables = {}): Variables {
    const rewritten = rewrites.inOrder
      .filter((rewrite) => this.rewrites.includes(rewrite))
      .reduce((result, rewrite) => rewrite(result, this.writeCalls), conversation);
    return { add_generation_prompt: true, documents: null, ...variables, ...toVariables(rewritten, this.shape) };
  }

  /** The prompt for a probe, or `undefined` if the template refuses. */
  attempt(conversation: Conversation, variables?: Variables): string | undefined {
    try {
      return this.run(this.variablesFor(conversation, variables));
    } catch {
      return undefined;
    }
  }

  /** Without the rewrites that would pass off our own words, or several turns, as one that the template wrote. */
  verbatim(): Dialect {
    const kept = [rewrites.toolsAsText, rewrites.systemAsUser, rewrites.joinUsers];
    return new Dialect(
      this.run,
      this.shape,
      this.rewrites.filter((each) => kept.includes(each)),
    );
  }

  with(shape: Partial<Shape>, added: readonly rewrites.Rewrite[] = []): Dialect {
    return new Dialect(this.run, { ...this.shape, ...shape }, [...this.rewrites, ...added], this.writeCalls);
  }

  without(dropped: rewrites.Rewrite): Dialect {
    const kept = this.rewrites.filter((each) => each !== dropped);
    return new Dialect(this.run, this.shape, kept, this.writeCalls);
  }

  writingWith(writeCalls: CallWriter): Dialect {
    return new Dialect(this.run, this.shape, this.rewrites, writeCalls);
  }
}

export function missingFrom(prompt: string, { marks }: Marked): Mark[] {
  const positions = positionsIn(prompt);
  return marks.filter(({ word }) => !positions.has(word));
}

/** Whether the messages stand in their order. A template may put the opening system text where it likes. */
function isInOrder(prompt: string, { marks }: Marked): boolean {
  const positions = positionsIn(prompt);
  const texts = marks.filter(({ what, word }) => what === "text" && positions.has(word));
  const places = texts
    .slice(texts.findIndex(({ message }) => message?.role !== "system"))
    .map(({ word }) => positions.get(word) ?? 0);
  return places.every((place, at) => place >= (places[at - 1] ?? 0));
}

/** Many templates leave out reasoning on purpose, and with it any text that they take as reasoning. */
export const isReasoning = ({ what, message }: Mark, dialect: Dialect): boolean =>
  what === "reasoning" ||
  (what === "text" && message?.calls.length !== 0 && dialect.rewrites.includes(rewrites.textIntoReasoning));

/** Whether a prompt has all of a conversation but its reasoning, in order. */
export const isWhole = (prompt: string, conversation: Marked, dialect: Dialect): boolean =>
  missingFrom(prompt, conversation).every((mark) => isReasoning(mark, dialect)) && isInOrder(prompt, conversation);

const takes = (dialect: Dialect, outlines: readonly string[]) =>
  outlines.every((outline) => {
    const conversation = probe(outline);
    const prompt = dialect.attempt(conversation);
    return prompt !== undefined && isWhole(prompt, conversation, dialect);
  });

/** The dialect with each combination of the choices for `keys`, likeliest first. */
const variations = (dialect: Dialect, ...keys: (keyof Shape)[]): Dialect[] =>
  keys.reduce((all, key) => choices[key].flatMap((value) => all.map((each) => each.with({ [key]: value }))), [dialect]);

const CHAT = "user text user";
const ROUNDS = "tools user call result call result";

/**
 * What a template may be unable to take, each with its remedies, mildest first. They are probed in this order, so a
 * remedy can rely on those above it.
 */
const needs: readonly (readonly [outlines: readonly string[], ...remedies: (readonly rewrites.Rewrite[])[]])[] = [
  [["user user text user user"], [rewrites.joinUsers]],
  [["tools text user", "tools system"], [rewrites.userFirst]],
  [
    ["system user text user", "tools system user", "tools system user call result"],
    [rewrites.systemAsUser, rewrites.joinUsers],
  ],
  [["tools system system user"], [rewrites.joinSystems]],
  [
    ["tools system user system text system user", "tools user system", "user system user text system text user"],
    [rewrites.lateSystemAsUser, rewrites.joinUsers],
  ],
  [["tools user call+call result result text user"], [rewrites.oneCallATurn], [rewrites.joinResults]],
  [["tools user call result user text user"], [rewrites.assistantAfterResults], [rewrites.userIntoResult]],
  [
    ["tools user text+call result thought+text+call result text user"],
    [rewrites.textBeforeCalls],
    [rewrites.textIntoResult, rewrites.answerEveryCall],
  ],
  [["tools user text call result text user"], [rewrites.joinAssistants]],
  [["tools user call user text user", "tools user call+call result call text user"], [rewrites.answerEveryCall]],
  [["user call result text user"], [rewrites.callsAsTextWithoutTools, rewrites.joinUsers]],
  [["tools user result text result user", "tools user call result result"], [rewrites.strayResultsAsUser]],
];

/** `thinking` holds the variables that turn thinking on, without which some templates show no reasoning. */
export function findDialect(start: Dialect, thinking: Variables): Dialect {
  const chatting = variations(start, "emptyReasoning", "content").find((each) => takes(each, [CHAT]));
  if (!chatting && start.attempt(probe("tools user")) === undefined) return start;
  let dialect = findCalls(findTools(chatting ?? start));
  dialect = findReasoning(dialect, "reasoning", ["user thought+text"], thinking);
  dialect = findReasoning(
    dialect,
    "callReasoning",
    ["tools user thought+call result", "tools user thought+call"],
    thinking,
  );
  if (takesTextAsReasoning(dialect, thinking)) dialect = dialect.with({}, [rewrites.textIntoReasoning]);
  const reopens = reopensTurn(dialect);
  if (!reopens) dialect = dialect.with({}, [rewrites.joinAssistants]);
  for (const [outlines, ...remedies] of needs) {
    const usable = remedies.filter((remedy) => reopens || !remedy.includes(rewrites.textBeforeCalls));
    const tried = [dialect, ...usable.map((remedy) => dialect.with({}, remedy))];
    dialect = tried.find((each) => takes(each, outlines)) ?? dialect;
  }
  return dialect;
}

/**
 * A template may write the system text or the tools only in some conversations, as Mistral's does when the user has
 * the last word. This is the dialect for those, where the template's own way is better than a rewrite.
 */
export function milderDialect(dialect: Dialect): Dialect | undefined {
  const candidates = [rewrites.systemAsUser, rewrites.toolsAsText].filter((each) => dialect.rewrites.includes(each));
  return candidates.map((each) => dialect.without(each)).find((each) => takes(each, ["tools system user"]));
}

/** Whether text beside a call comes out exactly as reasoning beside it would. */
function takesTextAsReasoning(dialect: Dialect, thinking: Variables): boolean {
  const [text, thought] = ["text", "thought"].map((kind) =>
    dialect.attempt(probe(`tools user ${kind}+call result`), thinking),
  );
  return text !== undefined && text === thought && missingFrom(text, probe("tools user text+call result")).length === 0;
}

/** Whether an assistant's message that follows another gets a header. Some templates end the first, and open none. */
function reopensTurn(dialect: Dialect): boolean {
  const [, first = "", second = ""] = (dialect.attempt(probe("user text text user")) ?? "").split(MARK);
  const header = markersIn(first).at(-1);
  return header !== undefined && second.includes(header);
}

function findReasoning(dialect: Dialect, key: keyof Shape, outlines: readonly string[], thinking: Variables): Dialect {
  const shows = (each: Dialect, conversation: Marked) => {
    const prompt = each.attempt(conversation, { ...thinking, add_generation_prompt: false });
    // A template that prints a list of parts as it is would show the mark too.
    return prompt !== undefined && missingFrom(prompt, conversation).length === 0 && !/["']thinking["']: /.test(prompt);
  };
  return variations(dialect, key).find((each) => outlines.some((outline) => shows(each, probe(outline)))) ?? dialect;
}

function findTools(dialect: Dialect): Dialect {
  // A template may print the whole tool, and also look for its name. The right shape shows the name more often.
  const names = (each: Dialect) => each.attempt(probe("tools user"))?.split(TOOL_NAME).length ?? 0;
  const [found] = variations(dialect, "tools")
    .filter((each) => takes(each, ["tools user"]))
    .sort((a, b) => names(b) - names(a));
  if (!found) {
    const asText = dialect.with({}, [rewrites.toolsAsText]);
    return takes(asText, ["tools user"]) ? asText : asText.with({}, [rewrites.systemAsUser, rewrites.joinUsers]);
  }
  const bare = { ...probe("user"), tools: [{ name: "search" }, { name: "list", parameters: { type: "object" } }] };
  return found.with({ fillTools: found.attempt(bare) === undefined });
}

function findCalls(dialect: Dialect): Dialect {
  const shapes = variations(dialect, "arguments", "noText", "ids", "calls");
  const asUser = [rewrites.resultsAsUser, rewrites.joinUsers];
  for (const remedy of [[], asUser]) {
    const tried = shapes.map((each) => each.with({}, remedy));
    const works = (each: Dialect) => takes(each, [ROUNDS]);
    const chosen = tried.find((each) => works(each) && writesJsonOnce(each)) ?? tried.find(works);
    if (chosen) return namesCallsInIds(chosen) ? chosen.with({ ids: "named" }) : chosen;
  }
  const asText = dialect.with({}, [rewrites.callsAsText]);
  return takes(asText, [ROUNDS]) ? asText : asText.with({}, asUser);
}

/** Given the wrong kind of arguments, many templates write Python's `{'query': …}` or `"{\"query\": …}"`. */
function writesJsonOnce(dialect: Dialect): boolean {
  const prompt = dialect.attempt(probe(ROUNDS)) ?? "";
  return !new RegExp(`('${ARGUMENT_KEY}'|\\\\"${ARGUMENT_KEY}\\\\"): \\\\?["']mark`).test(prompt);
}

/** Whether a call is headed `functions.NAME:0`, which its result must repeat, or only by its id, which must then be that. */
function namesCallsInIds(dialect: Dialect): boolean {
  if (/functions\.mark\d+q:\d/.test(dialect.attempt(probe(ROUNDS)) ?? "")) return true;
  const unanswered = ["tools user call text user"];
  return !takes(dialect, unanswered) && takes(dialect.with({ ids: "named" }), unanswered);
}
