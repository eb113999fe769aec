/**
 * Finds where a layout's whitespace is free. Related templates differ in little else, and a grammar should not fight a
 * model over a line break. A place is a gap if the parser reads the same calls whatever whitespace stands there.
 */
import { WRITTEN_PLACEHOLDER } from "../../../format/patterns.js";
import type { Layout } from "../../write/layout.js";
import { mapPieces, type Placeholder } from "../../write/placeholders.js";
import { probeCall, readsBack, readsParallel } from "../../write/read-back.js";
import { type Expression, type Rules, sequence, text } from "./rules.js";

/** A noncharacter, which marks each gap in a layout's strings. */
const GAP = "\uFDD2";
const FILLERS = ["", " ", "\n", "\t", "\n \n"];

/** A run of whitespace, or the edge of a tag or bracket. */
const CANDIDATE = /\s+|(?<=[>[\]{},:;)])|(?<!\s)(?=[<[\]{}(])|^|(?<!\s)$/g;

type Field = "open" | "call" | "between" | "close" | "parameter" | "betweenParameters";

function withGaps(layout: Layout, field: Field): string {
  const source = layout[field] ?? "";
  const probe = probeCall(layout);
  const turns = [[probe], [{ ...probe, arguments: layout.syntax?.type === "raw" ? probe.arguments : {} }]];
  if (readsParallel(layout)) turns.splice(0, 2, [...turns.flat(), probe]);
  // Arguments have edges, as a bracket has. The other placeholders are words.
  const masked = source.replace(new RegExp(WRITTEN_PLACEHOLDER, "g"), (whole, kind) =>
    kind === "arguments" ? `(${"x".repeat(kind.length)})` : "x".repeat(whole.length),
  );
  let marked = source;
  for (const { 0: found, index } of [...masked.matchAll(CANDIDATE)].reverse()) {
    // What stands around a call or a parameter has the gaps at its ends.
    if (!found && (field === "call" || field === "parameter") && (index === 0 || index === source.length)) continue;
    const put = (into: string, filler: string) => into.slice(0, index) + filler + into.slice(index + found.length);
    const isGap = FILLERS.every((filler) => {
      const changed = { ...layout, [field]: put(source, filler) };
      const later = layout.lead ? [{ ...changed, open: layout.lead + (changed.open ?? "") }] : [];
      return [changed, ...later].every((each) => turns.every((calls) => readsBack(calls, each)));
    });
    if (isGap) marked = put(marked, GAP);
  }
  return marked;
}

/** `before` is a gap at the start of `open`, which is of no use after free text. */
type Strings = Record<Field | "before", string>;

const known = new WeakMap<Layout, Strings>();

/** The layout's strings, with each gap marked for `spelled`. */
export function gapsOf(layout: Layout): Strings {
  let strings = known.get(layout);
  if (!strings) {
    const isTagged = layout.syntax?.type === "tagged";
    const open = withGaps(layout, "open");
    const before = open.startsWith(GAP) ? GAP : "";
    strings = {
      before,
      open: open.slice(before.length),
      call: withGaps(layout, "call"),
      between: withGaps(layout, "between"),
      close: withGaps(layout, "close"),
      parameter: isTagged ? withGaps(layout, "parameter") : "",
      betweenParameters: isTagged ? withGaps(layout, "betweenParameters") : "",
    };
    // Two gaps in a row would only slow a server down.
    if (strings.betweenParameters.startsWith(GAP) && strings.call.includes(`{arguments}${GAP}`))
      strings.parameter = strings.parameter.replace(new RegExp(`${GAP}$`), "");
    known.set(layout, strings);
  }
  return strings;
}

/** The expression for a string from `gapsOf`, or a part of one. */
export function spelled(
  rules: Rules,
  marked: string,
  placeholder: (kind: Placeholder, before: string) => Expression = () => "",
): Expression {
  const literal = (run: string) =>
    sequence(...run.split(GAP).map((part, at) => sequence(at > 0 ? rules.space : "", text(part))));
  return sequence(...mapPieces(marked, literal, placeholder));
}
