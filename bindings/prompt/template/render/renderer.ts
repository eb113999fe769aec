/** Renders conversations with one Jinja source, and makes sure that the prompt has all of each, and no more turns. */
import type { Format } from "../../../format/types.js";
import { ToolsiftError } from "../../../shared/errors.js";
import type { ConfiguredTokens } from "../../../shared/tokenizer-config.js";
import {
  finished,
  type Jinja,
  type Output,
  type Pausing,
  reasonOf,
  TooMuchWork,
  type Variables,
} from "../jinja/index.js";
import type { CallWriter } from "./call-writer.js";
import { findControlTokens } from "./control-tokens.js";
import type { CheckedRequest, Conversation, Message, Warn } from "./conversation.js";
import { Dialect, findDialect, isReasoning, isWhole, milderDialect, missingFrom } from "./dialect.js";
import { Escaper } from "./escape.js";
import { withArguments, withResultsPaired } from "./history.js";
import { type Mark, type Marked, marked, probe } from "./marks.js";
import { ExactNumbers } from "./numbers.js";
import { mapPausing, pauseIfLong } from "./pauses.js";
import { invalidMessages } from "./request.js";
import { callsAsText, toolsAsText } from "./rewrites.js";
import { findThinking, type ThinkingVariables } from "./thinking.js";
import { TokenPatterns } from "./token-patterns.js";
import { turnsOf } from "./turn.js";

/** A prompt in two parts. The server gets both, joined; the parser takes them as the options of the same names. */
export interface PromptParts {
  readonly prompt: string;
  /** The start of the reply. Empty, unless a final assistant's message is continued. */
  readonly prefill: string;
}

/** A request whose texts are escaped. `open` is a final message that the model goes on with. */
interface Escaped {
  readonly conversation: Conversation;
  readonly variables: Variables;
  readonly open: Message | undefined;
}

const [TEXT, THOUGHT] = ["mark0q", "mark1q"];
const ignore: Warn = () => {};
const refused = (problem: string, cause?: unknown) =>
  new ToolsiftError("template-refused", `The chat template ${problem}`, { cause });

export class Renderer {
  readonly dialect: Dialect;
  readonly thinkingVariables: ThinkingVariables;
  readonly patterns: TokenPatterns;
  readonly missingTokens: readonly string[];
  readonly #milder: Dialect | undefined;
  readonly #named: Variables;
  /** For a template that cannot say whether it edited a text. Nemotron's deletes `/think`. */
  readonly #deletesWords: boolean;

  constructor(
    readonly jinja: Jinja,
    tokens: ConfiguredTokens,
    format: Format | undefined,
    writeCalls: CallWriter,
  ) {
    this.#named = { bos_token: "", eos_token: "", ...tokens.named };
    const start = new Dialect((variables) => jinja.run({ ...this.#named, ...variables }));
    const question = probe("user");
    this.thinkingVariables = findThinking(jinja, (variables) => start.attempt(question, variables));
    const thinking = this.thinkingVariables(true);
    const dialect = findDialect(start, thinking);
    this.patterns = new TokenPatterns(findControlTokens(dialect, jinja, thinking, tokens, format));
    const isWritten = (name: string) =>
      jinja.names.has(name) &&
      dialect.attempt(probe("tools user call result text user"), { [name]: "\0" })?.includes("\0") !== false;
    this.missingTokens = ["bos_token", "eos_token"].filter((name) => !(name in tokens.named) && isWritten(name));
    this.#deletesWords = !jinja.start && deletesWords(dialect);
    this.#milder = milderDialect(dialect)?.writingWith(writeCalls);
    this.dialect = dialect.writingWith(writeCalls);
  }

  *render(request: CheckedRequest, warn: Warn): Pausing<PromptParts> {
    for (const name of this.missingTokens.filter((each) => request.variables[each] === undefined)) {
      const advice = `Give it as ${name.replace("_t", "T")}, or pass the tokenizer's configuration`;
      warn({ code: "missing-token", message: `The prompt lacks its ${name}, which is unknown. ${advice}` });
    }
    const numbers = new ExactNumbers();
    const messages = yield* mapPausing(request.messages, (each) => withArguments(each, numbers, warn));
    const patterns = request.escapes ? this.#patternsWith(request.variables) : undefined;
    const escaper = new Escaper(patterns);
    let escaped = yield* escapeAll(request, messages, escaper);
    const { dialect, output } = yield* this.#checked(escaped, warn);

    let prompt = output.text;
    if (patterns && (output.edited || escaper.isInDoubt)) {
      const safer = yield* escapeAll(request, messages, new Escaper(patterns, true));
      const { text } = yield* this.#run(dialect, safer.conversation, safer.variables);
      const tokens = patterns.tokensIn(text);
      yield* pauseIfLong(messages);
      if (tokens !== patterns.tokensIn(prompt)) [escaped, prompt] = [safer, text];
    }
    if (escaper.count > 0 || prompt !== output.text)
      warn({ code: "control-token", message: "Text that spells a control token was escaped" });
    return this.#opened(numbers.restore(prompt), escaped, warn);
  }

  /** What goes wrong with the simplest conversation, as a sentence. */
  fault(): string {
    const messages = probe("user text user").messages.map((each, at) => ({ ...each, at }));
    try {
      finished(this.#checked({ conversation: { messages, tools: [] }, variables: {}, open: undefined }, ignore));
      return "";
    } catch (error) {
      return `${reasonOf(error)}.`;
    }
  }

  /** A variable such as `eos_token` names a further token. */
  #patternsWith(variables: Variables): TokenPatterns {
    const { found } = this.patterns;
    const named = Object.entries(variables).flatMap(([name, value]) =>
      name.endsWith("_token") && typeof value === "string" && value.length > 1 && !found.tokens.includes(value)
        ? value
        : [],
    );
    return named.length === 0 ? this.patterns : new TokenPatterns({ ...found, tokens: [...found.tokens, ...named] });
  }

  /** The same conversation with a mark for each text shows what the template leaves out. */
  *#checked({ conversation, variables }: Escaped, warn: Warn): Pausing<{ dialect: Dialect; output: Output }> {
    const outline = marked(conversation);
    let dialect = this.dialect;
    let shown = this.#milder && (yield* this.#attempt(this.#milder, outline, variables));
    if (this.#milder && shown && isWhole(shown.text, outline, this.#milder)) dialect = this.#milder;
    else shown = yield* this.#run(dialect, outline, variables);

    let output = yield* this.#attempt(dialect, conversation, variables);
    // Some templates turn each schema into a type, and fail on one as common as `{"type": ["string", "null"]}`.
    if (!output && (yield* this.#attempt(dialect, { ...conversation, tools: outline.tools }, variables))) {
      dialect = this.dialect.with({}, [toolsAsText]);
      shown = yield* this.#run(dialect, outline, variables);
    }
    output ??= yield* this.#run(dialect, conversation, variables);
    yield* pauseIfLong(conversation.messages);
    reportLosses(shown.text, outline, dialect, warn);
    return { dialect, output };
  }

  /** `undefined` if the template refuses. Too much work is final, since another try would only take as long. */
  *#attempt(dialect: Dialect, conversation: Conversation, variables: Variables): Pausing<Output | undefined> {
    try {
      return yield* this.#run(dialect, conversation, variables);
    } catch (error) {
      if ((error as Error).cause instanceof TooMuchWork) throw error;
      return undefined;
    }
  }

  *#run(dialect: Dialect, conversation: Conversation, given: Variables): Pausing<Output> {
    try {
      yield* pauseIfLong(conversation.messages);
      const variables = { ...this.#named, ...dialect.variablesFor(conversation, given) };
      yield* pauseIfLong(conversation.messages);
      if (this.jinja.start) return yield* this.jinja.start(variables);
      return { text: this.jinja.run(variables), edited: this.#deletesWords };
    } catch (cause) {
      const advice = cause instanceof TooMuchWork ? ". Send fewer messages, calls or tools" : "";
      throw refused(`failed: ${reasonOf(cause)}${advice}`, cause);
    }
  }

  /** Adds the message that is continued, as far as it goes, with its turn left open. */
  #opened(prompt: string, { conversation, variables, open }: Escaped, warn: Warn): PromptParts {
    if (!open || !(open.text || open.reasoning)) return { prompt, prefill: "" };
    // The texts go in afterwards, since a template would trim the space in "The answer is ".
    const thought = open.reasoning.trim();
    const marks = open.text
      ? { text: TEXT, reasoning: thought && open.reasoning.replace(thought, THOUGHT) }
      : { reasoning: TEXT };
    const { tools } = marked({ messages: [], tools: conversation.tools });
    const turn = turnsOf(this.dialect, tools, variables)({ ...open, ...marks });
    const end = turn?.output.lastIndexOf(TEXT) ?? -1;
    if (!turn || end < 0 || !prompt.endsWith(turn.unused)) throw refused(`cannot continue messages[${open.at}]`);
    const opening = turn.output.slice(0, end);
    if (open.text && thought && !opening.includes(THOUGHT))
      warn({ code: "reasoning-left-out", message: `The template leaves out the reasoning of messages[${open.at}]` });
    return {
      prompt: prompt.slice(0, prompt.length - turn.unused.length),
      prefill: opening.replace(THOUGHT, () => thought) + (open.text || open.reasoning),
    };
  }
}

function* escapeAll(request: CheckedRequest, parsed: readonly Message[], escaper: Escaper): Pausing<Escaped> {
  const messages = yield* mapPausing(parsed, (each) => escaper.message(each));
  const open = request.continues ? messages.pop() : undefined;
  if (open && (open.role !== "assistant" || open.calls.length > 0))
    throw invalidMessages(`messages[${open.at}]`, "only an assistant's message with no calls can be continued");
  const tools = yield* mapPausing(request.tools, (tool) => escaper.tool(tool));
  const variables = { ...escaper.variables(request.variables), ...(open && { add_generation_prompt: true }) };
  return { conversation: { messages: withResultsPaired(messages), tools }, variables, open };
}

function deletesWords(dialect: Dialect): boolean {
  const text = "a/think/no_think/nothink.";
  const { messages } = probe("system user");
  return (
    dialect.attempt({ messages: messages.map((each) => ({ ...each, text })), tools: [] })?.split(text).length !== 3
  );
}

function reportLosses(prompt: string, outline: Marked, dialect: Dialect, warn: Warn): void {
  if (outline.tools.length > 0 && dialect.rewrites.includes(toolsAsText))
    warn({ code: "tools-as-text", message: "The template cannot write the tools, so the system text lists them" });
  if (dialect.rewrites.includes(callsAsText) && outline.messages.some(({ calls }) => calls.length > 0))
    warn({ code: "tools-as-text", message: "The template writes no calls, so they stand in the assistant's text" });
  const missing = missingFrom(prompt, outline);
  const lost = missing.find((mark) => !isReasoning(mark, dialect));
  if (lost) throw refused(`would leave out ${nameOf(lost)}`);
  const more = missing.length > 1 ? ` and ${missing.length - 1} more` : "";
  const last = missing.at(-1);
  if (last) warn({ code: "reasoning-left-out", message: `The template leaves out ${nameOf(last)}${more}` });
}

function nameOf({ what, message }: Mark): string {
  if (!message) return "the tools";
  return `${{ text: "the text", reasoning: "the reasoning" }[what as string] ?? "a call"} of messages[${message.at}]`;
}
