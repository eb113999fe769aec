/** Reads the command line of `toolsift serve`, and the files that it names. */
import { type GatewayOptions, SERVER_KINDS } from "../../gateway/options.js";
import { tryParse } from "../../shared/json.js";
import { usageError } from "../errors.js";
import { limit, oneOf, split } from "../parse/flags.js";
import { readFormatFlag } from "../parse/format-choice.js";
import { readModelFiles } from "./model-files.js";

const text = { type: "string" } as const;
const toggle = { type: "boolean" } as const;

export const serveOptions = {
  upstream: { ...text, multiple: true },
  server: text,
  "chat-template": { ...text, multiple: true },
  "bos-token": text,
  "eos-token": text,
  context: text,
  sampling: { ...text, multiple: true },
  "template-variable": { ...text, multiple: true },
  format: { ...text, short: "f" },
  model: text,
  host: { ...text, default: "127.0.0.1" },
  port: { ...text, default: "8787" },
  "api-key": text,
  "upstream-key": text,
  "allow-origin": { ...text, multiple: true },
  limit: { ...text, multiple: true },
  "keep-alive": { ...text, default: "15" },
  drain: { ...text, default: "30" },
  "hold-calls": toggle,
  "retry-calls": toggle,
  coerce: toggle,
  lenient: toggle,
  "reasoning-format": text,
  "log-prompts": toggle,
  "save-broken": text,
  help: { ...toggle, short: "h" },
} as const;

export interface ServeFlags {
  options: GatewayOptions;
  host: string;
  port: number;
  drainSeconds: number;
  logPrompts: boolean;
  saveBroken: string | undefined;
}

const DAY_SECONDS = 86_400;
const MOST_CONTEXT = 100_000_000;

function upTo(most: number, flag: string, value: string, least = 0): number {
  if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
  throw usageError(`--${flag} takes a whole number from ${least} to ${most}, not "${value}"`);
}

/** A value is JSON where it can be, and else a string. The string "False" would count as true, so Python's are read. */
function assignments(flag: string, given: readonly string[] = []): Record<string, unknown> {
  const entries = given.map((assignment) => {
    const [, name, value] = /^(\w+)=(.*)$/s.exec(assignment) ?? [];
    if (name === undefined || value === undefined) throw usageError(`--${flag} takes NAME=VALUE, not "${assignment}"`);
    const parsed = tryParse(/^(true|false)$/i.test(value) ? value.toLowerCase() : value);
    return [name, parsed === undefined ? value : parsed];
  });
  return Object.fromEntries(entries);
}

export async function readServeFlags(args: string[]): Promise<ServeFlags | "help"> {
  const { values, positionals } = split(args, serveOptions);
  if (values.help) return "help";
  if (positionals.length > 0) throw usageError(`serve takes only flags; did you mean --upstream ${positionals[0]}?`);
  const { format, context, host } = values;
  const [upstream, second] = values.upstream ?? [];
  if (second !== undefined)
    throw usageError("the gateway takes one --upstream; for several servers, run one gateway each");
  if (upstream === undefined) throw usageError("serve needs --upstream URL, such as http://127.0.0.1:8080");
  // Node would take an empty host for every address, which a variable that was left unset must not bring about.
  if (host.trim() === "") throw usageError("--host is empty; to listen on every address, give 0.0.0.0");
  const files = await readModelFiles(values["chat-template"] ?? []);
  return {
    host,
    port: upTo(65_535, "port", values.port),
    drainSeconds: upTo(DAY_SECONDS, "drain", values.drain),
    logPrompts: values["log-prompts"] ?? false,
    saveBroken: values["save-broken"],
    options: {
      upstream: upstream.includes("://") ? upstream : `http://${upstream}`,
      server: oneOf("server", values.server, SERVER_KINDS),
      chatTemplate: files.chatTemplate,
      bosToken: values["bos-token"],
      eosToken: values["eos-token"],
      context: context === undefined ? undefined : upTo(MOST_CONTEXT, "context", context, 1),
      sampling: { ...files.sampling, ...assignments("sampling", values.sampling) },
      templateVariables: assignments("template-variable", values["template-variable"]),
      format: format === undefined ? undefined : await readFormatFlag(format),
      model: values.model,
      apiKey: values["api-key"] ?? process.env.TOOLSIFT_API_KEY,
      upstreamKey: values["upstream-key"] ?? process.env.TOOLSIFT_UPSTREAM_KEY,
      allowedOrigins: values["allow-origin"],
      limits: values.limit && Object.fromEntries(values.limit.map(limit)),
      keepAlive: upTo(DAY_SECONDS, "keep-alive", values["keep-alive"]) * 1000,
      holdCalls: values["hold-calls"],
      retryCalls: values["retry-calls"],
      coerce: values.coerce,
      lenient: values.lenient,
      reasoningFormat: values["reasoning-format"],
    },
  };
}
