/** Compiles a format once, on first use. */

import { formatError } from "../format/format-error.js";
import { spellings } from "../format/patterns.js";
import type { Format } from "../format/types.js";
import { validate } from "../format/validate.js";
import { assemble, type Program } from "./assemble.js";
import { merge } from "./merge.js";
import { buildProse } from "./prose.js";

export type { Program };

export class CompiledFormat {
  readonly reasoningOpeners: readonly string[];
  private withCalls: Program | undefined;
  private withoutCalls: Program | undefined;

  constructor(readonly format: Format) {
    const { reasoning = [] } = format;
    this.reasoningOpeners = reasoning.flatMap(({ open }) => spellings(open)).map((text) => text.trimEnd() || text);
  }

  program(withCalls: boolean): Program {
    if (withCalls) this.withCalls ??= this.compile(true);
    else this.withoutCalls ??= this.compile(false);
    return (withCalls ? this.withCalls : this.withoutCalls) as Program;
  }

  private compile(withCalls: boolean): Program {
    return assemble(merge(buildProse(this.format, withCalls)));
  }
}

const MOST_REMEMBERED = 64;
const byIdentity = new WeakMap<object, CompiledFormat>();
/** For callers who spell out a new object for each request. */
const byContent = new Map<string, CompiledFormat>();

/** A format object is read once; later changes to it have no effect. */
export function compileFormat(format: unknown): CompiledFormat {
  let compiled = byIdentity.get(format as object);
  if (compiled) return compiled;
  const json = serialise(format);
  compiled = byContent.get(json);
  if (!compiled) {
    validate(format);
    compiled = new CompiledFormat(JSON.parse(json));
    if (byContent.size >= MOST_REMEMBERED) byContent.clear();
    byContent.set(json, compiled);
  }
  byIdentity.set(format as object, compiled);
  return compiled;
}

function serialise(format: unknown): string {
  try {
    return JSON.stringify(format);
  } catch {
    throw formatError("", "must be plain data, with no cycles");
  }
}
