/** The built-in formats, by name and alias. */

import { catalog } from "../../format/builtin/catalog.js";
import { type CatalogEntry, copyOf, formatIn } from "../../format/builtin/catalog-entry.js";
import type { Format } from "../../format/types.js";
import { invalidOption } from "../../shared/checks.js";
import { describe, ToolsiftError } from "../../shared/errors.js";
import { CompiledFormat, compileFormat, type Program } from "../compiler/index.js";
import type { ParserOptions } from "../options.js";
import { precompiledProgram } from "../wasm/precompiled.js";

const byName = /* @__PURE__ */ (() => {
  const entries = new Map<string, CatalogEntry>();
  for (const entry of catalog) for (const name of entry.names) entries.set(name, entry);
  return entries;
})();

/** Every built-in name and alias. */
export const formatNames: readonly string[] = /* @__PURE__ */ (() => Object.freeze([...byName.keys()].sort()))();

/** The built-in format with this name or alias. */
export const getFormat = (name: string): Format => formatIn(entryOf(name));

function entryOf(name: string): CatalogEntry {
  const entry = byName.get(name);
  if (entry) return entry;
  const nearest = nearestNames(String(name));
  const hint =
    nearest.length > 0 ? `Did you mean ${nearest.join(", ")}?` : "See formatNames for those that are built in.";
  throw new ToolsiftError("unknown-format", `Unknown format ${describe(name)}. ${hint}`);
}

/** Its usual program, which reads calls and is not lenient, may come ready made. */
class BuiltInFormat extends CompiledFormat {
  private usual: Program | undefined;

  override program(withCalls: boolean, lenient = false): Program {
    if (!withCalls || lenient) return super.program(withCalls, lenient);
    this.usual ??= precompiledProgram(this.format.name ?? "") ?? super.program(true);
    return this.usual;
  }
}

/** Aliases for models whose templates all open the reasoning block, though others of their format's do not. */
const OPENED_BY_PROMPT = ["deepseek_r1", "olmo3-think", "qwen3-thinking", "qwen3-vl-thinking"];

const compiledByName = /* @__PURE__ */ new Map<string, CompiledFormat>();

export function formatFor(options: ParserOptions): CompiledFormat {
  if (typeof options !== "object" || options === null) throw invalidOption("options", "an object", options);
  const { format } = options;
  if (typeof format !== "string") return compileFormat(format);
  let compiled = compiledByName.get(format);
  if (compiled) return compiled;
  const entry = entryOf(format);
  const [name] = entry.names as [string];
  // From a private copy, since a caller may have changed the object that `getFormat` returns.
  if (OPENED_BY_PROMPT.includes(format))
    compiled = new BuiltInFormat({ ...copyOf(entry), startInReasoning: "unknown" });
  else compiled = format === name ? new BuiltInFormat(copyOf(entry)) : formatFor({ format: name });
  compiledByName.set(format, compiled);
  return compiled;
}

/** Up to three names, by the share of letter pairs that they have in common with `wanted`. */
function nearestNames(wanted: string): string[] {
  const pairsOf = (name: string) => {
    const letters = `^${name
      .slice(0, 64)
      .toLowerCase()
      .replace(/[^a-z0-9]/g, "")}$`;
    return new Set(Array.from(letters.slice(1), (letter, at) => letters[at] + letter));
  };
  const own = pairsOf(wanted);
  return formatNames
    .map((name) => {
      const pairs = pairsOf(name);
      return { name, share: (2 * [...pairs].filter((pair) => own.has(pair)).length) / (pairs.size + own.size) };
    })
    .filter(({ share }) => share >= 0.4)
    .sort((a, b) => b.share - a.share)
    .slice(0, 3)
    .map(({ name }) => name);
}
