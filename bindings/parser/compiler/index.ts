/** Compiles a format once, on first use. */

import { formatError } from "../../format/format-error.js";
import { listOf, spellings } from "../../format/patterns.js";
import { callsIn } from "../../format/syntax.js";
import type { Format } from "../../format/types.js";
import { validate } from "../../format/validate.js";
import { invalidOption } from "../../shared/checks.js";
import { isObject } from "../../shared/json.js";
import { assemble, type Program } from "./assemble.js";
import { merge } from "./merge.js";
import { buildProse } from "./prose.js";

export type { Program };

/** What the option `reasoningFormat` takes from another format. */
export type Reasoning = Pick<Format, "reasoning" | "messages" | "endOfTurn" | "startInReasoning"> & {
  readonly startsInside?: boolean;
};

export class CompiledFormat {
  readonly reasoningOpeners: readonly string[];
  /** Its models write values as bare text with no type, so only a schema tells the string `1.10` from a number. */
  readonly needsSchemas: boolean;
  /** By variant. Each is compiled on first use. */
  private readonly programs: Program[] = [];
  private byReasoning: WeakMap<Reasoning, CompiledFormat> | undefined = undefined;

  constructor(
    readonly format: Format,
    /** Whether the output starts inside reasoning, unless the options say how it starts. */
    readonly startsInReasoning: boolean | "unknown" = format.startInReasoning ?? false,
  ) {
    const { reasoning = [], calls = [] } = format;
    const bodies = calls.flatMap((form) => (form.tolerated ? [] : callsIn(form))).flatMap(({ body }) => listOf(body));
    this.needsSchemas = bodies.some(
      (body) => body.type === "elements" || (body.type === "tagged" && !body.statedTypes),
    );
    this.reasoningOpeners = reasoning.flatMap(({ open }) => spellings(open)).map((text) => text.trimEnd() || text);
  }

  program(withCalls: boolean, lenient = false): Program {
    const index = Number(withCalls) + 2 * Number(lenient);
    this.programs[index] ??= assemble(merge(buildProse(this.format, { withCalls, lenient })));
    return this.programs[index];
  }

  /** This format with other reasoning. Where that is a kind of message, the messages come along. */
  withReasoning(other: Reasoning): CompiledFormat {
    this.byReasoning ??= new WeakMap();
    let compiled = this.byReasoning.get(other);
    if (!compiled) {
      const { messages, endOfTurn = [] } = this.format;
      const borrowed = !messages &&
        other.messages && { messages: other.messages, endOfTurn: [...endOfTurn, ...(other.endOfTurn ?? [])] };
      compiled = new CompiledFormat(
        {
          ...this.format,
          reasoning: other.reasoning ?? [],
          lenient: { ...this.format.lenient, reasoning: [] },
          ...borrowed,
        },
        other.startsInside || (other.startInReasoning ?? this.startsInReasoning),
      );
      this.byReasoning.set(other, compiled);
    }
    return compiled;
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

/** The option `reasoningFormat`, given as a format object. */
export function compileReasoning(format: unknown): Reasoning {
  if (!isObject(format)) throw invalidOption("reasoningFormat", "a name or a format object", format);
  return compileFormat(format).format;
}

function serialise(format: unknown): string {
  try {
    return JSON.stringify(format);
  } catch {
    throw formatError("", "must be plain data, with no cycles");
  }
}
