/** An engine in the gateway's own process, reached through the option `generate`. */
import type { Sampling } from "../../protocols/conversation.js";
import { reportedError } from "../../reply/upstream/faults.js";
import { readUpstream } from "../../reply/upstream/read.js";
import { UpstreamError, type UpstreamRecord } from "../../reply/upstream/records.js";
import type { UpstreamSource } from "../../reply/upstream/sources.js";
import { Refusal } from "../../shared/errors.js";
import { Watchdog } from "../upstream-watchdog.js";
import type { Server } from "./server.js";

/** What an engine is asked to write. A setting that the client did not give is absent. */
export interface GenerateRequest {
  /** The option `model`, or else "local". */
  model?: string | undefined;
  /** The whole prompt, with its BOS token if the template writes one. */
  prompt: string;
  maxTokens?: number | undefined;
  sampling: Sampling;
  /** GBNF, whose rule `root` is what may follow the prompt. An engine may ignore it, since every call is checked. */
  grammar?: string | undefined;
  /** Markup that must stay in the output. */
  specialTokens: string[];
  /** Fires when no more output is wanted. */
  signal: AbortSignal;
}

/** Gives the model's raw output: whole, or as anything that `respond` takes. */
export type Generate = (request: GenerateRequest) => string | UpstreamSource | PromiseLike<string | UpstreamSource>;

export const engine: Server = {
  name: "the engine",
  owner: "",
  signs: {},
  grammars: "late",
  alwaysAddsBos: false,
  describe: async (_, { name, context }) => ({ name, contextLength: context }),
  complete: ({ model, prompt, maxTokens, sampling, grammar, specialTokens }) => ({
    path: "",
    body: { model, prompt, maxTokens, sampling, grammar, specialTokens },
  }),
};

/** Resolves with the engine's first output, so that a prompt which it refuses gives the client a status. */
export async function runEngine(
  generate: Generate,
  request: Omit<GenerateRequest, "signal">,
  timeout: number,
  client: AbortSignal,
): Promise<AsyncIterable<UpstreamRecord>> {
  const watchdog = new Watchdog(timeout, engineError, client);
  const { signal } = watchdog;
  const { maxTokens = Number.POSITIVE_INFINITY } = request;
  const records = await watchdog.wait(async () => {
    const records = readUpstream(await generate({ ...request, signal }));
    // Some engines take no signal, and stop only when their iterator is closed.
    watchdog.onAbort = () => void records.return?.();
    if (signal.aborted) watchdog.onAbort();
    return records;
  });

  let isDone = false;
  async function read(): Promise<IteratorResult<UpstreamRecord>> {
    const step = await watchdog.wait(() => records.next());
    if (step.done || step.value.type !== "finish") return step;
    isDone = true;
    // Workers AI gives no finish reason, only counts.
    const isCut = !step.value.reason && (step.value.usage?.outputTokens ?? 0) >= maxTokens;
    return isCut ? { value: { ...step.value, reason: "length" } } : step;
  }
  const first = [await read()];
  return {
    [Symbol.asyncIterator]: () => ({
      next: async () => first.pop() ?? read(),
      async return() {
        if (!isDone) watchdog.abort();
        return { done: true, value: undefined };
      },
    }),
  };
}

/** An engine's words are for the log, unless they say that the prompt is too long. */
function engineError(cause: unknown): unknown {
  if (cause instanceof Refusal || cause instanceof UpstreamError) return cause;
  const reported = reportedError({ error: { message: cause instanceof Error ? cause.message : String(cause) } });
  return reported.upstreamCode ? reported : Object.assign(new UpstreamError("The engine failed."), { cause });
}
