/** `toolsift/template`: renders prompts with a model's chat template, and finds the format that the model writes. */
export type { Variables } from "./jinja/index.js";
export type { TemplateWarningCode } from "./render/conversation.js";
export type { PromptParts } from "./render/renderer.js";
export { createTemplate } from "./template.js";
export type { RenderOptions, RenderRequest, Template, TemplateOptions } from "./types.js";
