/** Renders a conversation as the model's prompt. */

import type { Variables } from "../prompt/template/jinja/index.js";
import type { PromptParts } from "../prompt/template/render/renderer.js";
import type { Template } from "../prompt/template/types.js";
import { type Conversation, RequestError } from "../protocols/conversation.js";
import { ToolsiftError } from "../shared/errors.js";
import type { Report } from "./report.js";
import { chatTool } from "./tools.js";

/** Variables that the gateway sets. With these, a request could write the prompt's frame itself. */
const RESERVED = /^(messages|tools|add_generation_prompt|continue_final_message)$|_token$/;

/** The prompt lists every tool whatever `tool_choice` says, so that its head is the same from turn to turn. */
export function renderPrompt(conversation: Conversation, template: Template, report: Report): PromptParts {
  const { messages, tools, continues } = conversation;
  if (messages.some(({ content }) => typeof content !== "string"))
    throw new RequestError(
      "",
      "The request holds an image, but the upstream is sent a prompt of text. Only a chat upstream can take images.",
    );
  const shown = tools.filter((tool) => !tool.deferred).map(chatTool);
  return template.renderParts(
    {
      ...thinkingVariables(conversation, template),
      ...givenVariables(conversation),
      messages,
      tools: shown.length > 0 ? shown : undefined,
      continue_final_message: continues,
    },
    { onWarning: report.warn },
  );
}

/** Empty if the request has no such setting, or the template has no switch for it. */
export function thinkingVariables({ thinking }: Conversation, template: Template): Variables {
  try {
    return thinking ? template.thinkingVariables(thinking.value) : {};
  } catch (error) {
    throw thinking && error instanceof ToolsiftError ? new RequestError(thinking.field, error.message) : error;
  }
}

function givenVariables({ templateVariables = {} }: Conversation): Variables {
  const reserved = Object.keys(templateVariables).find((name) => RESERVED.test(name));
  if (reserved) throw new RequestError(`chat_template_kwargs.${reserved}`, "cannot be set by a request.");
  return templateVariables;
}
