/** Reads and checks the command line. */
import { type ParseArgsConfig, parseArgs } from "node:util";
import { type FinishReason, formatNames, type IdRequest, type ParserOptions, reasoningFormatNames } from "toolsift";
import { usageError } from "../errors.js";
import { STANDARD_INPUT } from "../files.js";

const text = { type: "string" } as const;
const toggle = { type: "boolean" } as const;

const declared = {
  format: { ...text, short: "f" },
  model: text,
  "chat-template": text,
  tools: text,
  case: text,
  chunk: text,
  "finish-reason": text,
  verbatim: toggle,
  extract: toggle,
  events: toggle,
  json: toggle,
  "start-in-reasoning": toggle,
  prompt: text,
  prefill: text,
  "reasoning-format": text,
  reasoning: toggle,
  "tool-calls": toggle,
  "calls-in-reasoning": toggle,
  "calls-in-fences": toggle,
  "text-after-calls": text,
  "unknown-tools": text,
  "bare-calls": text,
  lenient: toggle,
  coerce: toggle,
  "close-truncated": toggle,
  "generate-id": text,
  limit: { ...text, multiple: true },
  list: toggle,
  "print-format": toggle,
  "print-graph": toggle,
  help: { ...toggle, short: "h" },
  version: toggle,
} as const;

const actions = ["help", "version", "list", "print-format", "print-graph", "events", "json"] as const;

export interface Flags {
  action: (typeof actions)[number] | "view";
  input: string;
  format: string | undefined;
  model: string | undefined;
  chatTemplate: string | undefined;
  tools: string | undefined;
  /** A saved case, which stands for the input, the options and the finish reason. */
  case: string | undefined;
  chunk: number | undefined;
  finishReason: FinishReason | undefined;
  verbatim: boolean;
  /** The input is a captured stream or a log, which holds the output. */
  extract: boolean;
  /** Only those that were given. */
  options: Omit<ParserOptions, "format" | "tools">;
}

type Split<Options> = { args: string[]; options: Options; allowPositionals: true; allowNegative: true };

export function split<Options extends ParseArgsConfig["options"]>(
  args: string[],
  options: Options,
): ReturnType<typeof parseArgs<Split<Options>>> {
  try {
    return parseArgs({ args, options, allowPositionals: true, allowNegative: true });
  } catch (error) {
    const message = (error as Error).message.replace(/\. To specify a positional argument.*/s, "");
    throw usageError(message.replaceAll("\n", " "));
  }
}

export function oneOf<const T extends string>(
  flag: string,
  value: string | undefined,
  allowed: readonly T[],
): T | undefined {
  const found = allowed.find((choice) => choice === value);
  if (value !== undefined && !found) throw usageError(`--${flag} takes ${allowed.join(" or ")}, not "${value}"`);
  return found;
}

export function count(flag: string, value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw usageError(`--${flag} takes a whole number from 1, not "${value}"`);
  return Number(value);
}

export function limit(setting: string): [string, number] {
  const [, name, value] = /^(\w+)=(.*)$/s.exec(setting) ?? [];
  if (name === undefined || value === undefined) throw usageError(`--limit takes NAME=N, not "${setting}"`);
  return [name, count(`limit ${name}`, value)];
}

function reasoningName(value: string | undefined): string | undefined {
  if (value === undefined || reasoningFormatNames.includes(value)) return value;
  const others = reasoningFormatNames.filter((name) => !formatNames.includes(name)).join(", ");
  throw usageError(`--reasoning-format cannot be "${value}"; it takes a name from --list, or one of ${others}`);
}

function idGenerator(pattern: string): (request: IdRequest) => string {
  if (!pattern.includes("{index}")) throw usageError("--generate-id needs {index}, so that each call's id differs");
  return ({ index }) => pattern.replaceAll("{index}", String(index));
}

const given = (options: Flags["options"]): Flags["options"] =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));

/** `parseArgs` has no flag whose value is optional. */
const UNKNOWN_START = "--start-in-reasoning=unknown";

export function readFlags(args: string[]): Flags {
  const { values, positionals } = split(
    args.filter((arg) => arg !== UNKNOWN_START),
    declared,
  );
  const [action = "view", rival] = actions.filter((name) => values[name]);
  if (rival && action !== "help") throw usageError(`--${action} and --${rival} cannot be used together`);
  if (positionals.length > 1) throw usageError(`expected one file, but got ${positionals.join(", ")}`);

  if (values.case !== undefined && positionals.length > 0) {
    throw usageError(`--case holds the output, so ${positionals[0]} cannot be read too`);
  }

  const [input = STANDARD_INPUT] = positionals;
  const paths = [
    values.case ?? (action.startsWith("print-") ? undefined : input),
    values.tools,
    values["chat-template"],
  ];
  if (paths.filter((path) => path === STANDARD_INPUT).length > 1) {
    throw usageError("standard input can stand for only one file");
  }
  return {
    action,
    input,
    format: values.format,
    model: values.model,
    chatTemplate: values["chat-template"],
    tools: values.tools,
    case: values.case,
    chunk: values.chunk === undefined ? undefined : count("chunk", values.chunk),
    finishReason: oneOf("finish-reason", values["finish-reason"], ["stop", "length"]),
    verbatim: values.verbatim ?? false,
    extract: values.extract ?? false,
    options: given({
      startInReasoning: args.includes(UNKNOWN_START) ? ("unknown" as never) : values["start-in-reasoning"],
      prompt: values.prompt,
      prefill: values.prefill,
      reasoningFormat: reasoningName(values["reasoning-format"]),
      reasoning: values.reasoning,
      toolCalls: values["tool-calls"],
      callsInReasoning: values["calls-in-reasoning"],
      callsInFences: values["calls-in-fences"],
      textAfterCalls: oneOf("text-after-calls", values["text-after-calls"], ["keep", "drop"]),
      unknownTools: oneOf("unknown-tools", values["unknown-tools"], ["call", "text"]),
      bareCalls: oneOf("bare-calls", values["bare-calls"], ["line", "segment"]),
      lenient: values.lenient,
      coerce: values.coerce,
      closeTruncated: values["close-truncated"],
      generateId: values["generate-id"] === undefined ? undefined : idGenerator(values["generate-id"]),
      limits: values.limit && Object.fromEntries(values.limit.map(limit)),
    }),
  };
}
