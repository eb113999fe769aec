/** Renders a conversation as the model's prompt, and lets other requests through while a long one renders. */

import { hasEscapes } from "../parser/unescape.js";
import type { Variables } from "../prompt/template/jinja/index.js";
import type { PromptParts } from "../prompt/template/render/renderer.js";
import type { Template } from "../prompt/template/types.js";
import type { Conversation } from "../protocols/conversation.js";
import { badRequest, ToolsiftError } from "../shared/errors.js";
import type { Report } from "./report.js";

/** Variables that the gateway sets. With these, a request could write the prompt's frame itself. */
const RESERVED = /^(messages|tools|add_generation_prompt|continue_final_message)$|_token$/;

/** The prompt lists every tool whatever `tool_choice` says, so that its head is the same from turn to turn. */
export async function renderPrompt(
  conversation: Conversation,
  template: Template,
  { warn }: Pick<Report, "warn">,
): Promise<PromptParts & { unescape: boolean }> {
  const { messages, continues } = conversation;
  const tools = conversation.tools
    .filter((tool) => !tool.deferred)
    .map(({ name, description, parameters }) => ({ name, description, parameters }));
  const variables = { ...thinkingVariables(conversation, template), ...givenVariables(conversation) };
  // Most prompts have no escape, and need not be searched for one.
  let wasEscaped = false;
  const run = template.start({ messages, tools, variables, continues, escapes: true }, (warning) => {
    wasEscaped ||= warning.code === "control-token";
    warn(warning);
  });
  let step = run.next();
  for (; !step.done; step = run.next()) await new Promise((resume) => setTimeout(resume));
  const { prompt, prefill } = step.value;
  return { prompt, prefill, unescape: wasEscaped && (hasEscapes(prompt) || hasEscapes(prefill)) };
}

/** Empty if the request has no such setting, or the template has no switch for it. */
export function thinkingVariables({ thinking, defaultThinking }: Conversation, template: Template): Variables {
  if (!thinking) return defaultThinking === false ? switchedOff(template) : {};
  try {
    return template.thinkingVariables(thinking.value);
  } catch (error) {
    throw error instanceof ToolsiftError ? badRequest(thinking.field, error.message) : error;
  }
}

/** A template with no switch would only think less, which is not what a request that says nothing asks for. */
function switchedOff(template: Template): Variables {
  const off = template.thinkingVariables(false);
  return Object.keys(template.thinkingVariables(true)).length > 0 ? off : {};
}

function givenVariables({ templateVariables = {} }: Conversation): Variables {
  const reserved = Object.keys(templateVariables).find((name) => RESERVED.test(name));
  if (reserved) throw badRequest(`chat_template_kwargs.${reserved}`, "cannot be set by a request.");
  return templateVariables;
}
