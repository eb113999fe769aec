/** Finds the format that a model writes: from its template, its server's parser, or its names. */
import { detectFormat } from "../format/detect/index.js";
import type { Format } from "../format/types.js";
import { formatNames, getFormat } from "../parser/registry/formats.js";
import type { Template } from "../prompt/template/types.js";
import { badSetup, describe, type Refusal } from "../shared/errors.js";
import { tryOut } from "./model-template.js";
import type { ServerTemplate } from "./server-template.js";
import { type ModelFacts, QUESTION } from "./servers/server.js";

type FormatClues = Partial<Pick<ModelFacts, "name" | "otherNames" | "parser">>;

/** The format that the server's parser, or the markers in `source`, or one of the model's names stands for. */
export function guessFormat({ name, otherNames = [], parser }: FormatClues, source?: string): string | undefined {
  if (parser !== undefined && formatNames.includes(parser)) return getFormat(parser).name;
  return [...otherNames, name].map((model) => detectFormat({ model, chatTemplate: source })).find(Boolean);
}

/** The template's format if that has calls, else a guess. */
export function knownFormat(clues: FormatClues, template: Template | undefined): Format | undefined {
  if (template?.format?.calls?.length) return template.format;
  const guess = guessFormat(clues, template?.source);
  return guess === undefined ? undefined : getFormat(guess);
}

export async function findFormat(clues: FormatClues, template: Template, serverTemplate: ServerTemplate | undefined) {
  // A server's copy of a template is often loose, as Ollama's for Qwen is, so a format inferred from it comes second.
  const isInferred = serverTemplate !== undefined && template.format?.name === undefined;
  const marked = isInferred ? guessFormat({ parser: clues.parser }, template.source) : undefined;
  if (marked !== undefined) return getFormat(marked);
  return knownFormat(clues, template) ?? untaughtFormat(clues, template, serverTemplate);
}

const CALL = { id: "idZq4Lw7a", type: "function", function: { name: "look_up", arguments: "{}" } };
const ROUND = [
  QUESTION,
  { role: "assistant", tool_calls: [CALL] },
  { role: "tool", tool_call_id: CALL.id, content: "x" },
];

/** A model that was taught no calls is shown the tools as text, with the way to call them that most models know. */
async function untaughtFormat(clues: FormatClues, template: Template, serverTemplate: ServerTemplate | undefined) {
  const [own, usual] = [template.format, getFormat("hermes")];
  if (own) return own.messages ? own : { ...own, calls: usual.calls, writes: usual.writes };
  if ((await tryOut(ROUND, template, serverTemplate)).codes.includes("tools-as-text")) return usual;
  throw unknownFormat(clues.name, template);
}

export const unknownFormat = (name: string | undefined, template: Template | undefined): Refusal =>
  badSetup(
    `The format of the model ${describe(name ?? "")} is not known. ${template ? `${template.formatReason} ` : ""}` +
      "Name one as format (--format); toolsift --list shows them.",
  );
