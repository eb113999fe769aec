/** `toolsift/ai-sdk`: middleware for `wrapLanguageModel`, in AI SDK 6 and 7. */

import type { ParserOptions } from "../parser/options.js";
import { createParser } from "../parser/registry/create-parser.js";
import type { CallParams, GenerateResult, StreamResult } from "../reply/ai-sdk/parts.js";
import { Rewriter } from "../reply/ai-sdk/rewriter.js";
import { openFeed } from "../reply/streams/feed.js";
import { iterate, toReadable } from "../reply/streams/stage.js";
import { flag } from "../shared/checks.js";

export interface MiddlewareOptions extends ParserOptions {
  /** Gives a call only once it is complete. One that is cut or malformed is left out. */
  holdCalls?: boolean | undefined;
}

export interface ToolsiftMiddleware {
  readonly specificationVersion: "v3";
  wrapGenerate<R extends GenerateResult>(call: { doGenerate(): PromiseLike<R>; params: CallParams }): Promise<R>;
  wrapStream<R extends StreamResult>(call: { doStream(): PromiseLike<R>; params: CallParams }): Promise<R>;
}

/** Turns the markup in a model's text into reasoning and tool calls. A request's tools replace `options.tools`. */
export function toolsiftMiddleware({ holdCalls: hold, ...options }: MiddlewareOptions): ToolsiftMiddleware {
  // Wrong options fail here, not in the first request.
  createParser(options).dispose();
  const holdCalls = flag("holdCalls", hold, false);

  function rewriterFor({ tools = [], toolChoice, stopSequences = [] }: CallParams, form: "stream" | "content") {
    const functions = tools.filter((tool) => tool.type === "function");
    const parsing = {
      ...options,
      ...(functions.length > 0 && { tools: functions }),
      ...(toolChoice?.type === "none" && { toolCalls: false }),
    };
    return new Rewriter(parsing, { form, holdCalls, stopSequences });
  }

  return {
    specificationVersion: "v3",
    async wrapGenerate({ doGenerate, params }) {
      const rewriter = rewriterFor(params, "content");
      try {
        const result = await doGenerate();
        return { ...result, ...rewriter.rewrite(result) };
      } finally {
        rewriter.dispose();
      }
    },
    async wrapStream({ doStream, params }) {
      const rewriter = rewriterFor(params, "stream");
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
