/** `toolsift/ai-sdk`: middleware for `wrapLanguageModel`, in AI SDK 6 and 7. */

import type { ParserOptions } from "../parser/options.js";
import { createParser } from "../registry/create-parser.js";
import { openFeed } from "../streams/feed.js";
import { iterate, toReadable } from "../streams/stage.js";
import type { CallParams, GenerateResult, StreamResult } from "./parts.js";
import { Rewriter } from "./rewriter.js";

export interface ToolsiftMiddleware {
  readonly specificationVersion: "v3";
  wrapGenerate<R extends GenerateResult>(call: { doGenerate(): PromiseLike<R>; params: CallParams }): Promise<R>;
  wrapStream<R extends StreamResult>(call: { doStream(): PromiseLike<R>; params: CallParams }): Promise<R>;
}

/** Turns the markup in a model's text into reasoning and tool calls. A request's tools replace `options.tools`. */
export function toolsiftMiddleware(options: ParserOptions): ToolsiftMiddleware {
  // Wrong options fail here, not in the first request.
  createParser(options).dispose();

  function optionsFor({ tools = [], toolChoice }: CallParams): ParserOptions {
    const functions = tools.filter((tool) => tool.type === "function");
    return {
      ...options,
      ...(functions.length > 0 && { tools: functions }),
      ...(toolChoice?.type === "none" && { toolCalls: false }),
    };
  }

  return {
    specificationVersion: "v3",
    async wrapGenerate({ doGenerate, params }) {
      const rewriter = new Rewriter(optionsFor(params), "content");
      try {
        const result = await doGenerate();
        return { ...result, ...rewriter.rewrite(result) };
      } finally {
        rewriter.dispose();
      }
    },
    async wrapStream({ doStream, params }) {
      const rewriter = new Rewriter(optionsFor(params), "stream");
      try {
        const result = await doStream();
        return { ...result, stream: toReadable(iterate(openFeed(result.stream), rewriter)) };
      } catch (error) {
        rewriter.dispose();
        throw error;
      }
    },
  };
}
