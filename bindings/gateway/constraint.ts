/**
 * Makes a model do what a request demands: call a tool, keep to a strict tool's schema, answer in JSON, or not think.
 * A server that takes a grammar is given one. For one that does not, the reply is begun for the model, and its calls
 * are checked as they end.
 */
import { spellings } from "../format/patterns.js";
import { writeCallOpening } from "../prompt/grammar/write.js";
import type { Conversation, Tool } from "../protocols/conversation.js";
import { badRequest, ToolsiftError } from "../shared/errors.js";
import type { Model } from "./model.js";
import type { Report } from "./report.js";
import { chatTool } from "./tools.js";

export interface Constraint {
  /** Fields for the upstream's request. */
  fields?: object | undefined;
  /** Text that goes after the prompt, as the start of the reply. */
  opening: string;
}

export interface Demand {
  conversation: Conversation;
  callable: Tool[];
  /** The prompt leaves a reasoning block open. */
  inReasoning: boolean;
}

export function constrain(demand: Demand, model: Model, report: Report): Constraint {
  const { conversation, callable } = demand;
  const { toolChoice, answerSchema, continues, thinking, tools } = conversation;
  if (answerSchema && continues) throw badRequest(answerSchema.field, "cannot be used with a final assistant message.");

  // A template with no switch for thinking still lets the block that it opens be closed at once.
  const skipsReasoning = thinking?.value === false || thinking?.value === "none";
  const opening = skipsReasoning && demand.inReasoning ? reasoningCloser(model) : "";
  const inReasoning = demand.inReasoning && opening === "";

  const limitsCalls = callable.length > 0 && (callable.length < tools.length || callable.some((tool) => tool.strict));
  if (!(limitsCalls || toolChoice.mode === "required" || answerSchema)) return { opening };
  try {
    if (!model.server.constrain) return withoutGrammar({ ...demand, inReasoning }, model, opening);
    const [only, other] = callable;
    const fields = model.server.constrain({
      format: model.format,
      tools: callable.map(chatTool),
      toolChoice: !only ? "none" : toolChoice.mode === "auto" ? "auto" : other ? "required" : { name: only.name },
      // A named choice asks for one call.
      parallelCalls: conversation.parallelCalls && !(toolChoice.mode === "required" && toolChoice.only?.length === 1),
      answerSchema: answerSchema?.value,
      startInReasoning: inReasoning,
      ...((skipsReasoning || continues) && !inReasoning && { reasoning: false }),
      onWarning: report.warn,
    });
    return { fields, opening };
  } catch (error) {
    // Some formats cannot write some names, and some cannot write calls at all.
    if (!(error instanceof ToolsiftError)) throw error;
    throw badRequest(toolChoice.mode === "required" ? "tool_choice" : (answerSchema?.field ?? "tools"), error.message);
  }
}

function withoutGrammar({ conversation, callable, inReasoning }: Demand, model: Model, closed: string): Constraint {
  const { toolChoice, answerSchema } = conversation;
  if (toolChoice.mode === "required") {
    const name = callable.length === 1 ? callable[0]?.name : undefined;
    const opening = writeCallOpening({ format: model.format, name, startInReasoning: inReasoning });
    if (opening === "")
      throw badRequest("tool_choice", `${model.server.name} can force this model to call only a named tool.`);
    return { opening: closed + opening };
  }
  if (!answerSchema) return { opening: closed };
  if (callable.length > 0 || model.format.messages || !model.server.constrainToJson)
    throw badRequest(
      answerSchema.field,
      `${model.server.name} can only make a whole reply JSON, which leaves no room for calls or message headers.`,
    );
  return {
    fields: model.server.constrainToJson(answerSchema.value),
    opening: inReasoning ? reasoningCloser(model) : closed,
  };
}

function reasoningCloser({ format }: Model): string {
  const [closer] = spellings(format.reasoning?.[0]?.close);
  return closer === undefined ? "" : `${closer}\n\n`;
}
