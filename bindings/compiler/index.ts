/** Compiles a format once, on first use. */

import { formatError } from "../format/format-error.js";
import { listOf, spellings } from "../format/patterns.js";
import type { Format, TaggedBody } from "../format/types.js";
import { validate } from "../format/validate.js";
import { assemble, type Program } from "./assemble.js";
import { merge } from "./merge.js";
import { buildProse } from "./prose.js";

export type { Program };

export class Grammar {
  readonly reasoningOpeners: readonly string[];
  readonly statedTypes: readonly NonNullable<TaggedBody["statedTypes"]>[];
  private withCalls: Program | undefined;
  private withoutCalls: Program | undefined;

  constructor(readonly format: Format) {
    const { reasoning = [], calls = [] } = format;
    this.reasoningOpeners = reasoning.flatMap(({ open }) => spellings(open)).map((text) => text.trimEnd() || text);
    this.statedTypes = calls
      .flatMap((entry) => ("calls" in entry ? entry.calls : entry))
      .flatMap((call) => listOf(call.body))
      .flatMap((body) => (body.type === "tagged" && body.statedTypes) || []);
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
const byIdentity = new WeakMap<object, Grammar>();
/** For callers who spell out a new object for each request. */
const byContent = new Map<string, Grammar>();

/** A format object is read once; later changes to it have no effect. */
export function grammarOf(format: unknown): Grammar {
  let grammar = byIdentity.get(format as object);
  if (grammar) return grammar;
  const json = serialise(format);
  grammar = byContent.get(json);
  if (!grammar) {
    validate(format);
    grammar = new Grammar(JSON.parse(json));
    if (byContent.size >= MOST_REMEMBERED) byContent.clear();
    byContent.set(json, grammar);
  }
  byIdentity.set(format as object, grammar);
  return grammar;
}

function serialise(format: unknown): string {
  try {
    return JSON.stringify(format);
  } catch {
    throw formatError("", "must be plain data, with no cycles");
  }
}
