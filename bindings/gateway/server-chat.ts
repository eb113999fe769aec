/**
 * A reply through a server's own chat route, for a model whose markup it would strip from raw output. The server writes
 * the prompt and parses the calls, so none is forced or written again. Text is still escaped.
 */
import { hasEscapes } from "../parser/unescape.js";
import { Escaper } from "../prompt/template/render/escape.js";
import { withArguments, withResultsPaired } from "../prompt/template/render/history.js";
import { ExactNumbers } from "../prompt/template/render/numbers.js";
import { TokenPatterns } from "../prompt/template/render/token-patterns.js";
import { warnOfUnseen, withImageMarks } from "../protocols/attachments.js";
import type { Conversation } from "../protocols/conversation.js";
import type { Exchange, Plan } from "./exchange.js";
import type { Model } from "./model.js";
import { thinkingVariables } from "./prompt.js";
import { wellFormed } from "./server-template.js";
import type { Server } from "./servers/server.js";
import { callableTools, chatTool } from "./tools.js";

export function planServerChat(
  asked: Conversation,
  model: Model,
  chat: NonNullable<Server["chat"]>,
  { settings, upstream, report }: Exchange,
): Plan {
  const { name, template, format, contextLength, defaults, details } = model;
  const marked = model.imageMarker === undefined ? undefined : withImageMarks(asked);
  const conversation = marked?.conversation ?? asked;
  warnOfUnseen(conversation, report.warn);

  const numbers = new ExactNumbers();
  const parsed = conversation.messages.map((message) => withArguments(message, numbers, report.warn));
  const callable = callableTools(conversation);
  const escaper = new Escaper(patternsOf(template.controlTokens));
  const messages = withResultsPaired(parsed.map((message) => escaper.message(message))).map(
    ({ role, text, reasoning, calls, callId, answers }) => {
      const { prompt: content = text, images } = marked?.place(text, () => "") ?? {};
      return {
        role,
        content,
        images,
        reasoning_content: reasoning || undefined,
        tool_calls: calls.map(({ id, name, json }) => ({
          id,
          type: "function",
          function: { name, arguments: JSON.parse(numbers.restore(json)) },
        })),
        tool_call_id: callId,
        name: answers?.name,
      };
    },
  );
  // The server's parser drops a call to a tool that it was not given, so deferred tools are listed too.
  const tools = callable.map((tool) => ({ type: "function", function: escaper.tool(chatTool(tool).function) }));
  if (escaper.count > 0)
    report.warn({ code: "control-token", message: "Text that spells a control token was escaped" });

  const { thinking, defaultThinking, answerSchema, maxTokens } = conversation;
  const thinks = thinking ? thinking.value !== false && thinking.value !== "none" : defaultThinking;
  const variables = {
    ...defaults.variables,
    ...thinkingVariables(conversation, template),
    ...(thinks !== undefined && { enable_thinking: thinks }),
    ...conversation.templateVariables,
  };
  // The schema would bind the whole reply, and so forbid calls.
  if (answerSchema && tools.length > 0) report.ignored.add(answerSchema.field);
  const jsonSchema = tools.length > 0 ? undefined : answerSchema?.value;
  const sampling = { ...defaults.sampling, ...conversation.sampling };
  const text = JSON.stringify({ messages, tools, variables });
  const { path, body } = chat(
    wellFormed(text),
    { model: name, contextLength, maxTokens, sampling, jsonSchema },
    details,
  );
  settings.onPrompt?.(text);
  return {
    model: name,
    request: upstream.request(path, body),
    parsing: { ...settings.parsing, format, startInReasoning: false, toolCalls: tools.length > 0 },
    unescape: hasEscapes(text),
    hasImages: messages.some(({ images }) => images?.length),
  };
}

/** The server's vocabulary gave every control token, so none need be guessed. */
const patternsOf = (tokens: readonly string[]) =>
  new TokenPatterns({
    tokens,
    shapes: [],
    separators: [],
    brokenLate: [],
    closers: { result: [], arguments: [], reasoning: [], tools: [] },
  });
