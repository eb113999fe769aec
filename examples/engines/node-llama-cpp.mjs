// node-llama-cpp: llama.cpp in Node, Bun or Electron, on a GGUF file.
import { LlamaCompletion } from "node-llama-cpp";
import { createGateway } from "toolsift/gateway";

/** @param {import("node-llama-cpp").LlamaContext} context Requests take turns on one of its sequences. */
export function llamaGateway(context) {
  const { model } = context;
  const completion = new LlamaCompletion({ contextSequence: context.getSequence() });
  const chat_template = model.fileInfo.metadata.tokenizer.chat_template;
  return createGateway({
    chatTemplate: { chat_template, bos_token: model.tokens.bosString, eos_token: model.tokens.eosString },
    generate: ({ prompt, maxTokens, sampling, grammar, signal }) =>
      new ReadableStream({
        async start(output) {
          const ids = model.tokenize(prompt, true);
          // The library would add a second BOS token, and drop the start of a long prompt.
          if (model.tokens.shouldPrependBosToken && ids[0] === model.tokens.bos) ids.shift();
          if (ids.length + 2 > context.contextSize) throw new Error("The prompt is too long.");
          const usage = { inputTokens: ids.length, outputTokens: 0 };
          const { metadata } = await completion.generateCompletionWithMeta([...ids], {
            maxTokens,
            signal,
            grammar: grammar ? await model.llama.createGrammar({ grammar }) : undefined,
            temperature: sampling.temperature,
            topP: sampling.top_p,
            topK: sampling.top_k,
            minP: sampling.min_p,
            seed: sampling.seed,
            repeatPenalty: { penalty: sampling.repetition_penalty ?? 1 },
            disableContextShift: true,
            contextShiftSize: 1,
            // `onTextChunk` drops special tokens.
            onToken(tokens) {
              output.enqueue(model.detokenize(tokens, true, ids));
              ids.push(...tokens);
              usage.outputTokens += tokens.length;
            },
          });
          output.enqueue({ type: "finish", reason: metadata.stopReason === "maxTokens" ? "length" : "stop", usage });
        },
      }),
  });
}
