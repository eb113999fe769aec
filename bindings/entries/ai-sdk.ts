/** `toolsift/ai-sdk`: middleware for `wrapLanguageModel`, in AI SDK 6 and 7. */

import { detectFormat } from "../format/detect/index.js";
import type { ParserOptions } from "../parser/options.js";
import { createParser } from "../parser/registry/create-parser.js";
import type { CallParams, GenerateResult, OpenPart, StreamResult } from "../reply/ai-sdk/parts.js";
import { explainProblems, partsOf } from "../reply/ai-sdk/problems.js";
import { Rewriter } from "../reply/ai-sdk/rewriter.js";
import { withOpenedReasoning } from "../reply/splitter/opened-reasoning.js";
import { openFeed } from "../reply/streams/feed.js";
import { iterate, toReadable } from "../reply/streams/stage.js";
import { flag } from "../shared/checks.js";
import { describe, ToolsiftError } from "../shared/errors.js";

export interface MiddlewareOptions extends Omit<ParserOptions, "format"> {
  /** Default: found from the model's id. */
  format?: ParserOptions["format"] | undefined;
  /** Gives a call only once it is complete. One that is cut or malformed is left out. */
  holdCalls?: boolean | undefined;
}

interface ModelCall {
  params: CallParams;
  model?: { readonly modelId: string } | undefined;
}

export interface ToolsiftMiddleware {
  readonly specificationVersion: "v3";
  transformParams<P extends CallParams>(call: { params: P }): Promise<P>;
  wrapGenerate<R extends GenerateResult>(call: ModelCall & { doGenerate(): PromiseLike<R> }): Promise<R>;
  wrapStream<R extends StreamResult>(call: ModelCall & { doStream(): PromiseLike<R> }): Promise<R>;
}

/** Turns the markup in a model's text into reasoning and tool calls. A request's tools replace `options.tools`. */
export function toolsiftMiddleware({ holdCalls: hold, ...options }: MiddlewareOptions = {}): ToolsiftMiddleware {
  // Wrong options fail here, not in the first request.
  createParser({ ...options, format: options.format ?? "hermes" }).dispose();
  const holdCalls = flag("holdCalls", hold, false);

  function rewriterFor({ params, model }: ModelCall, form: "stream" | "content") {
    const parsing = { ...options, format: options.format ?? formatOf(model?.modelId), ...toolsOf(params, options) };
    const usedIds = new Set(partsOf(params).map((part) => part.toolCallId));
    const settings = { form, holdCalls, stopSequences: params.stopSequences ?? [], usedIds };
    return new Rewriter(withOpenedReasoning(parsing, model?.modelId), settings);
  }

  return {
    specificationVersion: "v3",
    transformParams: async ({ params }) => explainProblems(params),
    async wrapGenerate(call) {
      const rewriter = rewriterFor(call, "content");
      try {
        const result = await call.doGenerate();
        return { ...result, ...rewriter.rewrite(result) };
      } finally {
        rewriter.dispose();
      }
    },
    async wrapStream(call) {
      const rewriter = rewriterFor(call, "stream");
      try {
        const result = await call.doStream();
        return { ...result, stream: toReadable(iterate(openFeed(result.stream), rewriter)) };
      } catch (error) {
        rewriter.dispose();
        throw error;
      }
    },
  };
}

function formatOf(model: string | undefined): string {
  const format = detectFormat({ model });
  if (format) return format;
  throw new ToolsiftError(
    "unknown-format",
    `The format of the model ${describe(model)} is not known. Give toolsiftMiddleware one of formatNames as format.`,
  );
}

/** A request with no tools gets no calls: its answer may well be JSON that looks like one. */
function toolsOf(params: CallParams, options: MiddlewareOptions): Partial<ParserOptions> {
  const { tools: given = [], toolChoice, responseFormat } = params;
  const tools = given.map((tool: OpenPart) => (tool.type === "function" ? tool : { name: tool.name }));
  const hasTools = tools.length > 0 || (options.tools && responseFormat?.type !== "json");
  return {
    ...(tools.length > 0 && { tools }),
    ...((!hasTools || toolChoice?.type === "none") && { toolCalls: false }),
  };
}
