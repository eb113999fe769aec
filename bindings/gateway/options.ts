/** The gateway's options, and the checks that turn them into its settings. */

import * as v from "valibot";
import type { Format } from "../format/types.js";
import { createParser } from "../parser/registry/create-parser.js";
import { getFormat } from "../parser/registry/formats.js";
import { createTemplate } from "../prompt/template/template.js";
import type { Sampling } from "../protocols/conversation.js";
import { read, samplingFields, samplingOf } from "../protocols/reading.js";
import { loggedError } from "../reply/failure.js";
import type { RespondOptions } from "../reply/options.js";
import {
  callback,
  checkOptionNames,
  choice,
  flag,
  invalidOption,
  limitsOf,
  optionalString,
  safeHook,
  wholeNumber,
} from "../shared/checks.js";
import { Refusal, ToolsiftError } from "../shared/errors.js";
import { isObject, type JsonObject } from "../shared/json.js";
import type { Warning } from "../shared/warnings.js";
import type { BrokenCallCase, ReplyReport } from "./hook-types.js";
import { defaultGatewayLimits, type GatewayLimits } from "./limits.js";
import type { Generate } from "./servers/engine.js";

export const SERVER_KINDS = ["vllm", "sglang", "llama.cpp", "ollama", "chat"] as const;

export type ServerKind = (typeof SERVER_KINDS)[number];

const PARSER_OPTIONS = [
  "callsInReasoning",
  "callsInFences",
  "textAfterCalls",
  "unknownTools",
  "coerce",
  "lenient",
  "bareCalls",
  "reasoningFormat",
  "generateId",
] as const;

/** The parser's options that are the same for every request. */
export type ParsingOptions = Pick<RespondOptions, (typeof PARSER_OPTIONS)[number]>;

export interface GatewayOptions extends ParsingOptions {
  /** The server's root URL, such as `http://127.0.0.1:8000`. */
  upstream?: string | URL | undefined;
  /** An engine in this process, in the place of `upstream`. It needs `chatTemplate`. */
  generate?: Generate | undefined;
  /** Default: found by asking. `"chat"` is any Chat Completions API that leaves markup in its text. */
  server?: ServerKind | undefined;
  /** Jinja source, or a parsed `tokenizer_config.json`. Default: the server's. */
  chatTemplate?: string | object | undefined;
  /** The text of the model's BOS and EOS tokens, for a template that writes them. Default: the server's. */
  bosToken?: string | undefined;
  eosToken?: string | undefined;
  /** In tokens: the context that Ollama loads a model with. For other servers it holds only if they do not say. */
  context?: number | undefined;
  /** What holds where a request does not say, such as `{ temperature: 0.6 }`. */
  sampling?: Sampling | undefined;
  /** Likewise for the template's variables, such as `{ enable_thinking: false }`. */
  templateVariables?: Readonly<Record<string, unknown>> | undefined;
  /** Default: found from the template, else from the model's name. */
  format?: string | Format | undefined;
  /** The upstream's model, whatever clients ask for. */
  model?: string | undefined;
  /** What clients must present. Default: none is needed. */
  apiKey?: string | undefined;
  /** What the gateway presents to the upstream. */
  upstreamKey?: string | undefined;
  /** The origins of the web pages that may use the gateway. Default: none. */
  allowedOrigins?: readonly string[] | undefined;
  limits?: { [Name in keyof GatewayLimits]?: number | undefined } | undefined;
  /** Milliseconds of silence after which a stream shows that it is alive. Default: 15,000. */
  keepAlive?: number | undefined;
  /** Sends a call only once it is complete. Default: `true`. */
  holdCalls?: boolean | undefined;
  /** Has the model write a broken call again. Default: `true`. */
  retryCalls?: boolean | undefined;
  /** Reaches the upstream. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
  /** Hears how each generated reply ended. The report holds no text of the conversation. */
  onReply?: ((report: ReplyReport) => void) | undefined;
  /** Hears each prompt, or for a chat upstream each request's body. */
  onPrompt?: ((prompt: string) => void) | undefined;
  /** Hears each reply that has a cut or malformed call, as a case that `toolsift --case` replays. */
  onBrokenCall?: ((saved: BrokenCallCase) => void) | undefined;
  onWarning?: ((warning: Warning<string>) => void) | undefined;
  /** Hears each request that the gateway turns away. */
  onRefusal?: ((report: RefusalReport) => void) | undefined;
  /** Hears the failures of the gateway and the upstream, with the text that clients do not get. Default: the console. */
  onError?: ((error: unknown) => void) | undefined;
}

export interface RefusalReport {
  route: string;
  status: number;
  /** As the client was told. */
  message: string;
  code?: string | undefined;
  param?: string | undefined;
}

export type Settings = ReturnType<typeof settingsOf>;

export function settingsOf(options: GatewayOptions) {
  if (!isObject(options as unknown)) throw invalidOption("createGateway's argument", "{ upstream }", options);
  const { chatTemplate, format, server, context } = options;
  const onError = safeHook(
    "onError",
    options.onError ?? ((error) => console.error("toolsift:", loggedError(error))),
    () => {},
  );
  const own = {
    upstream: options.generate && !options.upstream ? undefined : upstreamUrl(options.upstream),
    generate: callback("generate", options.generate),
    server: server === undefined || server === null ? undefined : choice("server", server, SERVER_KINDS),
    chatTemplate: chatTemplate ?? undefined,
    bosToken: optionalString("bosToken", options.bosToken),
    eosToken: optionalString("eosToken", options.eosToken),
    context: context === undefined || context === null ? undefined : wholeNumber("context", context, 1),
    sampling: sampling(options.sampling ?? {}),
    templateVariables: variables(options.templateVariables ?? {}),
    format: typeof format === "string" ? getFormat(format) : (format ?? undefined),
    model: text("model", options.model),
    apiKey: key("apiKey", options.apiKey),
    upstreamKey: key("upstreamKey", options.upstreamKey),
    allowedOrigins: origins(options.allowedOrigins ?? []),
    limits: limitsOf(options.limits, defaultGatewayLimits),
    keepAlive: wholeNumber("keepAlive", options.keepAlive ?? 15_000, 0),
    holdCalls: flag("holdCalls", options.holdCalls, true),
    retryCalls: flag("retryCalls", options.retryCalls, true),
    // Workers refuse a `fetch` that is called as another object's method.
    fetch: callback("fetch", options.fetch)?.bind(undefined) ?? ((url: string, init: RequestInit) => fetch(url, init)),
    onReply: safeHook("onReply", options.onReply, onError),
    onPrompt: safeHook("onPrompt", options.onPrompt, onError),
    onBrokenCall: safeHook("onBrokenCall", options.onBrokenCall, onError),
    onWarning: safeHook("onWarning", options.onWarning, onError),
    onRefusal: safeHook("onRefusal", options.onRefusal, onError),
    onError,
  };

  const parsing: ParsingOptions = Object.fromEntries(PARSER_OPTIONS.map((name) => [name, options[name]]));
  // A misspelt `apiKey` must not leave the gateway open.
  checkOptionNames(options, { ...own, ...parsing });
  if (own.generate && (own.upstream || own.server || own.chatTemplate === undefined))
    throw new ToolsiftError(
      "invalid-option",
      "generate needs chatTemplate, and takes the place of upstream and server.",
    );
  // These two throw for a faulty option now, and not at the first request.
  createParser({ ...parsing, format: own.format ?? "hermes" }).dispose();
  if (own.chatTemplate !== undefined) createTemplate(own.chatTemplate);
  return { ...own, parsing };
}

function upstreamUrl(given: unknown): URL {
  const url = URL.canParse(String(given)) ? new URL(String(given)) : undefined;
  if (url?.username || url?.password)
    throw new ToolsiftError("invalid-option", "upstream must hold no password. Give the key as upstreamKey.");
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw invalidOption("upstream", "a URL such as http://127.0.0.1:8000", given);
}

function sampling(given: unknown): Sampling {
  checkOptionNames(given, samplingFields, "sampling");
  try {
    return samplingOf(read(v.object(samplingFields), given, "sampling"));
  } catch (error) {
    throw error instanceof Refusal ? new ToolsiftError("invalid-option", error.message) : error;
  }
}

function variables(given: unknown): JsonObject {
  if (!isObject(given)) throw invalidOption("templateVariables", "an object", given);
  return given;
}

function text(name: string, value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== "string" || value === "") throw invalidOption(name, "a string that is not empty", value);
  return value;
}

/** A key read from a file often ends in a line break, which no header can carry. The message never shows the key. */
function key(name: string, value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === "string" && /^[ -~]+$/.test(value.trim())) return value.trim();
  throw new ToolsiftError("invalid-option", `${name} must be a string of printable ASCII that is not empty`);
}

function origins(given: unknown): string[] {
  if (!Array.isArray(given)) throw invalidOption("allowedOrigins", "a list of origins", given);
  return given.map((origin) => {
    const url = URL.canParse(origin) ? new URL(origin) : undefined;
    if (!url?.host) throw invalidOption("An allowed origin", "like https://app.example.com", origin);
    return `${url.protocol}//${url.host}`;
  });
}
