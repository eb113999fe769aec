/** Finds a built-in format from a model's name or its chat template. */
import { describe, ToolsiftError } from "../../shared/errors.js";
import { formatOfModel } from "./models.js";
import { formatOfTemplate } from "./templates.js";

/** What is known about a model. */
export interface ModelClues {
  /** A hub id, an Ollama tag or a file's path, in any letter case. */
  readonly model?: string | null | undefined;
  /** The template's source, or the list of named templates that some tokenizer configurations hold. */
  readonly chatTemplate?: string | readonly { readonly template: string }[] | null | undefined;
}

/**
 * The name of the built-in format that a model writes, or `undefined` if the clues do not say. A template that is
 * recognised wins over the name, because a fine-tune often keeps its base's name and changes its markup.
 */
export function detectFormat(clues: ModelClues): string | undefined {
  if (typeof clues !== "object" || clues === null) refuse("detectFormat's argument", "{ model, chatTemplate }", clues);
  const model = clues.model ?? "";
  if (typeof model !== "string") refuse("model", "a string", model);
  const given = clues.chatTemplate ?? "";
  const templates: unknown[] = Array.isArray(given) ? given.map((entry) => entry?.template) : [given];
  if (templates.some((template) => typeof template !== "string")) {
    refuse("chatTemplate", "a string or a list of { template }", given);
  }
  return formatOfTemplate(templates.join()) ?? formatOfModel(model);
}

function refuse(what: string, expected: string, value: unknown): never {
  throw new ToolsiftError("invalid-option", `${what} must be ${expected}, not ${describe(value)}`);
}
