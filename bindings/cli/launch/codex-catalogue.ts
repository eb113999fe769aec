/**
 * Codex gives `apply_patch` only to a model in its catalogue, and takes another catalogue only from a file. An entry
 * must have the model's instructions, so Codex is asked for its own.
 */
import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { isObject, type JsonObject, listOr, tryParse } from "../../shared/json.js";
import { codexConfig, type Target } from "./agents.js";

/** The instructions for models that call tools directly. Those of newer ones have them write a script that does. */
async function instructions(): Promise<unknown> {
  const asking = promisify(execFile)("codex", ["debug", "models", "--bundled"], {
    timeout: 20_000,
    maxBuffer: 2 ** 26,
  });
  asking.child.stdin?.end();
  const catalogue = tryParse((await asking.catch(() => undefined))?.stdout ?? "");
  const models = listOr(isObject(catalogue) && catalogue.models);
  const callsDirectly = (model: JsonObject) => model.apply_patch_tool_type === "freeform" && !model.tool_mode;
  return models.filter(isObject).find(callsDirectly)?.base_instructions;
}

/** Writes the catalogue into `folder`, and gives the arguments that name it. None if this Codex has no such entry. */
export async function codexCatalogue({ model, contextLength }: Target, folder: string): Promise<string[]> {
  const base_instructions = await instructions();
  if (typeof base_instructions !== "string") return [];
  const entry = {
    slug: model,
    display_name: model,
    base_instructions,
    context_window: contextLength,
    apply_patch_tool_type: "freeform",
    shell_type: "unified_exec",
    // One result must not fill a small context.
    truncation_policy: { mode: "tokens", limit: Math.min(10_000, Math.floor((contextLength ?? Infinity) / 8)) },
    // Codex needs these, and has no default for them.
    supported_reasoning_levels: [],
    experimental_supported_tools: [],
    support_verbosity: false,
    supported_in_api: true,
    visibility: "list",
    priority: 0,
  };
  const file = join(folder, "codex-models.json");
  await writeFile(file, JSON.stringify({ models: [entry] }));
  return codexConfig({ model_catalog_json: file });
}
