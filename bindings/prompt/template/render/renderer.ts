/** Renders conversations with one Jinja source, and makes sure that the prompt holds all of each. */
import { ToolsiftError } from "../../../shared/errors.js";
import { type Jinja, reasonOf, type Variables } from "../jinja/index.js";
import type { Tokens } from "../source.js";
import type { CallWriter } from "./call-writer.js";
import { type ControlTokens, findControlTokens } from "./control-tokens.js";
import type { Conversation, Message, Warn } from "./conversation.js";
import { Dialect, findDialect, missingFrom } from "./dialect.js";
import { type Mark, marked, probe } from "./marks.js";
import { invalidMessages } from "./request.js";
import { callsAsText, toolsAsText } from "./rewrites.js";
import { findThinking, type ThinkingVariables } from "./thinking.js";
import { turnsOf } from "./turn.js";

/** A prompt in two parts. The server gets both, joined; the parser takes them as the options of the same names. */
export interface PromptParts {
  readonly prompt: string;
  /** The start of the reply. Empty, unless a final assistant's message is continued. */
  readonly prefill: string;
}

const END = "mark0q";

export class Renderer {
  readonly dialect: Dialect;
  readonly thinkingVariables: ThinkingVariables;
  readonly controlTokens: ControlTokens;

  constructor(
    readonly jinja: Jinja,
    private readonly tokens: Tokens,
    private readonly writeCalls: CallWriter,
  ) {
    const start = new Dialect((variables) => jinja.run({ ...tokens.variables, ...variables }));
    const question = probe("user");
    this.thinkingVariables = findThinking(jinja, (variables) => start.attempt(question, variables));
    this.dialect = findDialect(start, this.thinkingVariables(true));
    this.controlTokens = findControlTokens(this.dialect, jinja.literals, tokens.control);
  }

  render(conversation: Conversation, variables: Variables, warn: Warn): string {
    if (this.jinja.names.has("eos_token") && !this.tokens.variables.eos_token && !variables.eos_token)
      warn({ code: "missing-token", message: "The template writes eos_token, which was not given" });
    // The same conversation with a mark for each text shows what the template leaves out.
    const outline = marked(conversation);
    let dialect = this.dialect.writingWith(this.writeCalls);
    let prompt = dialect.attempt(conversation, variables);
    // Some templates turn each schema into a type, and fail on one as common as `{"type": ["string", "null"]}`.
    if (prompt === undefined && dialect.attempt({ ...conversation, tools: outline.tools }, variables) !== undefined)
      dialect = dialect.with({}, [toolsAsText]);
    prompt ??= run(dialect, conversation, variables);

    if (conversation.tools.length > 0 && dialect.rewrites.includes(toolsAsText))
      warn({ code: "tools-as-text", message: "The template cannot write the tools, so the system text lists them" });
    if (conversation.messages.some(({ calls }) => calls.length > 0) && dialect.rewrites.includes(callsAsText))
      warn({ code: "tools-as-text", message: "The template writes no calls, so they stand in the assistant's text" });
    const missing = missingFrom(run(dialect, outline, variables), outline);
    const lost = missing.find(({ what }) => what !== "reasoning");
    if (lost) throw new ToolsiftError("template-refused", `The chat template would leave out ${nameOf(lost)}`);
    if (missing.length > 0) {
      const more = missing.length > 1 ? ` and of ${missing.length - 1} more` : "";
      warn({ code: "reasoning-left-out", message: `The template leaves out ${nameOf(missing.at(-1) as Mark)}${more}` });
    }
    return prompt;
  }

  /** What goes wrong with the simplest conversation, as a sentence. */
  fault(): string {
    try {
      this.render(
        { messages: probe("user text user").messages.map((each, at) => ({ ...each, at })), tools: [] },
        {},
        () => {},
      );
      return "";
    } catch (error) {
      return `${reasonOf(error)}.`;
    }
  }

  /** The prompt for all but the last message, and that message as far as it goes, with its turn left open. */
  renderOpen({ messages, tools }: Conversation, variables: Variables, warn: Warn): PromptParts {
    const last = messages.at(-1) as Message;
    if (last.role !== "assistant" || last.calls.length > 0)
      throw invalidMessages(`messages[${last.at}]`, "only an assistant's message with no calls can be continued");
    const prompt = this.render(
      { messages: messages.slice(0, -1), tools },
      { ...variables, add_generation_prompt: true },
      warn,
    );
    const written = last.text || last.reasoning;
    if (!written) return { prompt, prefill: "" };

    // The text goes in afterwards, since a template would trim the space in "The answer is ".
    const turn = turnsOf(this.dialect, tools, variables)({ ...last, [last.text ? "text" : "reasoning"]: END });
    const end = turn?.output.lastIndexOf(END) ?? -1;
    if (!turn || end < 0 || !prompt.endsWith(turn.unused))
      throw new ToolsiftError("template-refused", `The chat template cannot continue messages[${last.at}]`);
    const opening = turn.output.slice(0, end);
    if (last.text && !opening.includes(last.reasoning.trim()))
      warn({ code: "reasoning-left-out", message: `The template leaves out the reasoning of messages[${last.at}]` });
    return { prompt: prompt.slice(0, prompt.length - turn.unused.length), prefill: opening + written };
  }
}

function run(dialect: Dialect, conversation: Conversation, variables: Variables): string {
  try {
    return dialect.render(conversation, variables);
  } catch (cause) {
    throw new ToolsiftError("template-refused", `The chat template failed: ${reasonOf(cause)}`, { cause });
  }
}

function nameOf({ what, message }: Mark): string {
  if (!message) return "the tools";
  return `${{ text: "the text", reasoning: "the reasoning" }[what as string] ?? "a call"} of messages[${message.at}]`;
}
