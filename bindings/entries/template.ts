/** `toolsift/template`: renders prompts with a model's chat template, and finds the format that the model writes. */
export type { Variables } from "../prompt/template/jinja/index.js";
export { type AssistantMessage, toMessage } from "../prompt/template/message.js";
export type { TemplateWarningCode } from "../prompt/template/render/conversation.js";
export type { PromptParts } from "../prompt/template/render/renderer.js";
export { createTemplate } from "../prompt/template/template.js";
export type { RenderOptions, RenderRequest, Template, TemplateOptions } from "../prompt/template/types.js";
