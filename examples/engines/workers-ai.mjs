// Workers AI: Cloudflare's hosted models, through a Worker's binding.
import { createGateway } from "toolsift/gateway";
import { readUpstream } from "toolsift/upstream";

/**
 * Workers AI has no setting that keeps special tokens, so use a model whose markup is plain text, as Qwen's is.
 *
 * @typedef {"@cf/qwen/qwen3-30b-a3b-fp8" | "@cf/qwen/qwq-32b"} Model Or any other that takes a raw prompt.
 * @param {Ai} ai
 * @param {import("toolsift/gateway").GatewayOptions & { model: Model }} options With `chatTemplate`.
 */
export const workersAiGateway = (ai, options) =>
  createGateway({
    ...options,
    // Workers AI's own default is as low as 256 tokens.
    async *generate({ prompt, maxTokens = 4096, sampling: { min_p, logit_bias, ...sampling }, signal }) {
      const inputs = { ...sampling, prompt, raw: true, stream: true, max_tokens: maxTokens };
      const response = await ai.run(options.model, inputs, { returnRawResponse: true, signal });
      for await (const record of readUpstream(response)) {
        // Some models give no finish reason, only counts.
        if (record.type === "finish" && record.usage)
          record.reason ??= record.usage.outputTokens < maxTokens ? "stop" : "length";
        yield record;
      }
    },
  });
