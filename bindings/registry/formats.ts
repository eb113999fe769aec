/** The built-in formats, by name and alias. */
import { CompiledFormat, compileFormat } from "../compiler/index.js";
import type { Format } from "../format/types.js";
import * as formats from "../formats/index.js";
import type { ParserOptions } from "../parser/options.js";
import { invalidOption } from "../shared/checks.js";
import { describe, ToolsiftError } from "../shared/errors.js";

const byName = /* @__PURE__ */ (() =>
  new Map(
    Object.values<Format>(formats).flatMap((format) =>
      [format.name ?? "", ...(format.aliases ?? [])].map((name) => [name, format] as const),
    ),
  ))();

/** Every built-in name and alias. */
export const formatNames: readonly string[] = /* @__PURE__ */ (() => Object.freeze([...byName.keys()].sort()))();

/** The built-in format with this name or alias. */
export function getFormat(name: string): Format {
  const format = byName.get(name);
  if (format) return format;
  const nearest = nearestNames(String(name));
  const hint =
    nearest.length > 0 ? `Did you mean ${nearest.join(", ")}?` : "See formatNames for those that are built in.";
  throw new ToolsiftError("unknown-format", `Unknown format ${describe(name)}. ${hint}`);
}

const compiledByFormat = /* @__PURE__ */ new Map<Format, CompiledFormat>();

export function formatFor(options: ParserOptions): CompiledFormat {
  if (typeof options !== "object" || options === null) throw invalidOption("options", "an object", options);
  if (typeof options.format !== "string") return compileFormat(options.format);
  const format = getFormat(options.format);
  let compiled = compiledByFormat.get(format);
  if (!compiled) {
    compiled = new CompiledFormat(format);
    compiledByFormat.set(format, compiled);
  }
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
