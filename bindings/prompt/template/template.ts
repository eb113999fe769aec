/** `createTemplate`: checks what callers pass, and probes a template only when it is first used. */

import type { Format } from "../../format/types.js";
import { compileFormat } from "../../parser/compiler/index.js";
import { getFormat } from "../../parser/registry/formats.js";
import { callback, flag, invalidOption } from "../../shared/checks.js";
import { isObject } from "../../shared/json.js";
import { type Finding, findFormat } from "./infer/index.js";
import { compile, type Jinja, reasonOf } from "./jinja/index.js";
import { writerFor } from "./render/call-writer.js";
import { escapeAll } from "./render/control-tokens.js";
import { ExactNumbers } from "./render/numbers.js";
import { type PromptParts, Renderer } from "./render/renderer.js";
import { DEEPEST, invalidMessages, isTooDeep, readMessages, readTools } from "./render/request.js";
import { readSource, type Tokens } from "./source.js";
import type { RenderOptions, RenderRequest, Template, TemplateOptions } from "./types.js";

/** Takes a chat template's Jinja source, or a parsed `tokenizer_config.json`. */
export function createTemplate(template: string | object, options: TemplateOptions = {}): Template {
  const source = readSource(template);
  checkOptions(options, ["bosToken", "eosToken", "controlTokens", "format"]);
  const tokens = withOptions(source.tokens, options);
  const given = givenFormat(options.format);

  const writeCalls = writerFor(() => found().format);
  const rendererOf = (jinja: Jinja) => once(() => new Renderer(jinja, tokens, writeCalls));
  const withTools = rendererOf(compile(source.withTools));
  const withoutTools = source.withoutTools === source.withTools ? withTools : rendererOf(compile(source.withoutTools));
  const eosToken = tokens.variables.eos_token ?? "";
  const found: () => Finding = once(() =>
    given ? { format: given, reason: "The format was given." } : findFormat(withTools(), source, eosToken),
  );

  function renderParts(request: RenderRequest, options: RenderOptions = {}): PromptParts {
    if (!isObject(request)) throw invalidOption("render's argument", "{ messages, tools }", request);
    checkOptions(options, ["onWarning", "escape"]);
    const warn = callback("onWarning", options.onWarning) ?? (() => {});
    const { messages, tools, continue_final_message: continues, ...rest } = asJson(request);
    const numbers = new ExactNumbers();
    const read = { messages: readMessages(messages, numbers, warn), tools: readTools(tools) };
    const usesTools = read.tools.length > 0 || read.messages.some(({ calls }) => calls.length > 0);
    const renderer = usesTools ? withTools() : withoutTools();
    const [conversation, variables] = flag("escape", options.escape, true)
      ? escapeAll(read, rest, renderer.controlTokens, warn)
      : [read, rest];
    const { prompt, prefill } = flag("continue_final_message", continues, false)
      ? renderer.renderOpen(conversation, variables, warn)
      : { prompt: renderer.render(conversation, variables, warn), prefill: "" };
    return { prompt: numbers.restore(prompt), prefill };
  }

  return {
    source: source.withTools,
    bosToken: tokens.variables.bos_token ?? "",
    eosToken,
    get controlTokens() {
      return withTools().controlTokens.turns;
    },
    get format() {
      return found().format;
    },
    get formatReason() {
      return found().reason;
    },
    renderParts,
    render(request, options) {
      const { prompt, prefill } = renderParts(request, options);
      return prompt + prefill;
    },
    thinkingVariables: (thinking) => withTools().thinkingVariables(thinking),
  };
}

function once<T extends object>(make: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= make());
}

function checkOptions(options: unknown, known: readonly string[]): void {
  if (!isObject(options)) throw invalidOption("options", "an object", options);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) throw invalidOption("An option's name", `one of ${known.join(", ")}`, unknown);
}

function withOptions(tokens: Tokens, { bosToken, eosToken, controlTokens }: TemplateOptions): Tokens {
  const added = controlTokens ?? [];
  if (!Array.isArray(added) || added.some((token) => typeof token !== "string"))
    throw invalidOption("controlTokens", "a list of strings", added);
  const [bos, eos] = [bosToken ?? tokens.variables.bos_token, eosToken ?? tokens.variables.eos_token];
  if (typeof bos !== "string") throw invalidOption("bosToken", "a string", bos);
  if (typeof eos !== "string") throw invalidOption("eosToken", "a string", eos);
  return {
    variables: { ...tokens.variables, bos_token: bos, eos_token: eos },
    control: [bos, eos, ...added, ...tokens.control],
  };
}

function givenFormat(format: string | Format | undefined): Format | undefined {
  if (format === undefined || format === null) return undefined;
  if (typeof format === "string") return getFormat(format);
  // Compiling a format checks it.
  compileFormat(format);
  return format;
}

/** A copy of the request as it would cross the wire: without `undefined`, functions or class instances. */
function asJson(request: RenderRequest): Record<string, unknown> {
  let copy: Record<string, unknown>;
  try {
    copy = JSON.parse(JSON.stringify(request));
  } catch (error) {
    throw invalidMessages("The request is not JSON data", reasonOf(error));
  }
  const deep = Object.keys(copy).find((name) => isTooDeep(copy[name]));
  if (deep !== undefined) throw invalidMessages(deep, `nested more than ${DEEPEST} deep`);
  return copy;
}
