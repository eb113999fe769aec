/** `createTemplate`: checks what callers pass, and probes a template only when it is first used. */

import { detectFormat } from "../../format/detect/index.js";
import type { Format } from "../../format/types.js";
import { compileFormat } from "../../parser/compiler/index.js";
import { getFormat } from "../../parser/registry/formats.js";
import { callback, checkOptionNames, flag, invalidOption, optionalString } from "../../shared/checks.js";
import { isObject } from "../../shared/json.js";
import type { ConfiguredTokens } from "../../shared/tokenizer-config.js";
import { type Finding, findFormat } from "./infer/index.js";
import { compile, finished, type Jinja } from "./jinja/index.js";
import { writerFor } from "./render/call-writer.js";
import type { CheckedRequest, Warn } from "./render/conversation.js";
import { type PromptParts, Renderer } from "./render/renderer.js";
import { readMessages, readTools } from "./render/request.js";
import { readSource, type Source } from "./source.js";
import type { RenderOptions, RenderRequest, Template, TemplateOptions } from "./types.js";

const OPTIONS: Record<keyof TemplateOptions, true> = {
  bosToken: true,
  eosToken: true,
  controlTokens: true,
  format: true,
};
const RENDER_OPTIONS: Record<keyof RenderOptions, true> = { onWarning: true, escape: true };

/** Takes a chat template's Jinja source, or a parsed `tokenizer_config.json`. */
export const createTemplate = (template: string | object, options: TemplateOptions = {}): Template =>
  build(readSource(template), compile, options);

/** For a template that something else runs. `text` stands in for its source, where markers are looked for. */
export function templateOf(program: Jinja, text: string, options: TemplateOptions): Template {
  const source = {
    withTools: text,
    withoutTools: text,
    tokens: { named: {}, special: [] },
    responseTemplate: undefined,
  };
  return build(source, () => program, options);
}

function build(source: Source, programOf: (text: string) => Jinja, options: TemplateOptions): Template {
  checkOptionNames(options, OPTIONS);
  const tokens = withOptions(source.tokens, options);
  const given = givenFormat(options.format);

  const writeCalls = writerFor(() => found().format);
  function rendererOf(text: string): () => Renderer {
    const jinja = programOf(text);
    // Finding the format takes a renderer, so this one knows only of a format that is given or plain to see.
    const known = () => given ?? givenFormat(detectFormat({ chatTemplate: source.withTools }));
    return once(() => new Renderer(jinja, tokens, known(), writeCalls));
  }
  const withTools = rendererOf(source.withTools);
  const withoutTools = source.withoutTools === source.withTools ? withTools : rendererOf(source.withoutTools);
  const { bos_token: bosToken = "", eos_token: eosToken = "" } = tokens.named;
  const found: () => Finding = once(() =>
    given ? { format: given, reason: "The format was given." } : findFormat(withTools(), source, eosToken),
  );

  function start(request: CheckedRequest, warn: Warn) {
    const usesTools = request.tools.length > 0 || request.messages.some(({ calls }) => calls.length > 0);
    return (usesTools ? withTools() : withoutTools()).render(request, warn);
  }

  // A missing token spoils every prompt and shows nowhere else, so it is reported even to a caller who does not listen.
  const said = new Set<string>();
  const warnByDefault: Warn = ({ code, message }) => {
    if (code === "missing-token" && said.size < said.add(message).size) console.warn(`toolsift: ${message}.`);
  };

  function renderParts(request: RenderRequest, options: RenderOptions = {}): PromptParts {
    if (!isObject(request)) throw invalidOption("render's argument", "{ messages, tools }", request);
    checkOptionNames(options, RENDER_OPTIONS);
    const { messages, tools, continue_final_message: continues, ...variables } = request as RenderRequest;
    const checked = {
      messages: readMessages(messages),
      tools: readTools(tools),
      variables,
      continues: flag("continue_final_message", continues, false),
      escapes: flag("escape", options.escape, true),
    };
    return finished(start(checked, callback("onWarning", options.onWarning) ?? warnByDefault));
  }

  return {
    source: source.withTools,
    bosToken,
    eosToken,
    get missingTokens() {
      return [...new Set([...withTools().missingTokens, ...withoutTools().missingTokens])];
    },
    get controlTokens() {
      return withTools().patterns.found.tokens;
    },
    get format() {
      return found().format;
    },
    get formatReason() {
      return found().reason;
    },
    start,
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

function withOptions(tokens: ConfiguredTokens, options: TemplateOptions): ConfiguredTokens {
  const further = options.controlTokens ?? [];
  if (!Array.isArray(further) || further.some((token) => typeof token !== "string"))
    throw invalidOption("controlTokens", "a list of strings", further);
  const [bos, eos] = [optionalString("bosToken", options.bosToken), optionalString("eosToken", options.eosToken)];
  return {
    ...tokens,
    named: {
      ...tokens.named,
      ...(bos !== undefined && { bos_token: bos }),
      ...(eos !== undefined && { eos_token: eos }),
    },
    special: [bos ?? "", eos ?? "", ...further, ...tokens.special],
  };
}

function givenFormat(format: string | Format | undefined): Format | undefined {
  if (format === undefined || format === null) return undefined;
  if (typeof format === "string") return getFormat(format);
  // Compiling a format checks it.
  compileFormat(format);
  return format;
}
