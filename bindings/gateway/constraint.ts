/**
 * Decides how a reply begins, given what the request demands: a call, a JSON answer, only some tools, or no thinking.
 * Most replies begin free, and are corrected only if they need it: see `retry/`.
 */

import { BRACKET } from "../parser/unescape.js";
import { writingOf } from "../prompt/write/writing.js";
import type { Conversation, Tool } from "../protocols/conversation.js";
import { badRequest, describe, ToolsiftError } from "../shared/errors.js";
import type { Model } from "./model.js";
import type { Attempt } from "./retry/attempts.js";
import { answerAttempt, callAttempt, emptyThought } from "./retry/demands.js";
import { forReply } from "./retry/grammars.js";
import { endsAfterThought, thoughtCloser } from "./retry/rewind.js";
import { chatTool } from "./tools.js";

export interface Situation {
  conversation: Conversation;
  callable: Tool[];
  prompt: string;
  /** The start of the reply, as the client gave it. */
  prefill: string;
  /** The prompt and the prefill leave a reasoning block open. */
  inReasoning: boolean;
  retriesCalls: boolean;
}

export interface Start {
  first: Attempt;
  /** The reply up to its answer, where the model will not reason first. */
  answerStart?: string | undefined;
}

export function startOf(situation: Situation, model: Model): Start {
  const { toolChoice, answerSchema, continues } = situation.conversation;
  if (answerSchema && continues) throw badRequest(answerSchema.field, "cannot be used with a final assistant message.");
  const unwritable =
    toolChoice.mode === "required" && situation.callable.find(({ name }) => spellsToken(name, situation, model));
  if (unwritable) throw badRequest("tool_choice", `the name ${describe(unwritable.name)} spells a control token.`);
  try {
    return begin(situation, model);
  } catch (error) {
    // Some formats cannot write some names, and some cannot write calls at all.
    if (!(error instanceof ToolsiftError)) throw error;
    throw badRequest(toolChoice.mode === "required" ? "tool_choice" : (answerSchema?.field ?? "tools"), error.message);
  }
}

const HAS_BRACKET = new RegExp(BRACKET);

/** A forced call is begun for the model, with its name unescaped. A name that the prompt lacks was escaped there. */
const spellsToken = (name: string, { prompt }: Situation, { template }: Model) =>
  HAS_BRACKET.test(name) && (!prompt.includes(name) || template.controlTokens.some((token) => name.includes(token)));

function begin({ conversation, callable, prompt, prefill, inReasoning, retriesCalls }: Situation, model: Model): Start {
  const { toolChoice, answerSchema, continues, thinking, tools } = conversation;
  const { format, server } = model;
  // A template with no switch for thinking still lets the block that it opens be closed at once.
  const skipsReasoning = thinking?.value === false || thinking?.value === "none";
  const head = prefill + (skipsReasoning && inReasoning ? thoughtCloser(format) : "");
  const needsCall = toolChoice.mode === "required";
  const limitsCalls = callable.length < tools.length || (!retriesCalls && callable.some((tool) => tool.strict));
  if (!needsCall && !answerSchema && !(server.grammars === "whole" && callable.length > 0 && limitsCalls))
    return { first: { head } };

  const isClosed = endsAfterThought(prompt + head, format);
  const hasReasoning = Boolean(format.reasoning?.length || writingOf(format).messages?.reasoning);
  const mayReason = !skipsReasoning && (inReasoning || (hasReasoning && !isClosed && !continues));
  const answerStart = mayReason ? undefined : head || (isClosed ? "" : emptyThought(model));
  if (server.grammars === "whole") {
    const [only, other] = callable;
    const grammar = forReply(format, {
      tools: callable.map(chatTool),
      toolChoice: !only ? "none" : !needsCall ? "auto" : other ? "required" : { name: only.name },
      parallelCalls: allowsParallelCalls(conversation),
      answerSchema: answerSchema?.value,
      startInReasoning: inReasoning && mayReason,
      reasoning: mayReason,
    });
    return { first: { head, grammar }, answerStart };
  }
  // This is made even where it is not sent, so that a call that cannot be written is refused before any output.
  const forced = needsCall ? callAttempt(answerStart ?? "", callable, model, false) : undefined;
  if (answerStart === undefined) return { first: { head } };
  const answer = answerSchema && callable.length === 0 && answerAttempt(answerStart, answerSchema.value, model);
  return { first: forced ?? (answer || { head }), answerStart };
}

/** A named choice asks for one call. */
export const allowsParallelCalls = ({ parallelCalls, toolChoice }: Conversation): boolean =>
  parallelCalls && !(toolChoice.mode === "required" && toolChoice.only?.length === 1);
