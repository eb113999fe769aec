// wllama: llama.cpp in a browser tab, on a GGUF file.
import { createGateway } from "toolsift/gateway";

/**
 * @param {import("@wllama/wllama").Wllama} wllama With a model loaded.
 * @param {string} [eosToken] wllama cannot spell it. Only a template that writes it needs it: Mistral's is "</s>".
 */
export const wllamaGateway = (wllama, eosToken) =>
  createGateway({
    chatTemplate: wllama.getChatTemplate() ?? undefined,
    // llama.cpp adds the BOS token itself.
    bosToken: wllama.mustAddBosToken() ? "" : undefined,
    eosToken,
    generate: ({ prompt, maxTokens, sampling, grammar, specialTokens, signal }) =>
      new ReadableStream({
        async start(output) {
          // These go to llama.cpp's server code as they are, under its names. wllama's types list only some.
          const native = /** @type {object} */ ({
            ...sampling,
            repeat_penalty: sampling.repetition_penalty,
            preserved_tokens: specialTokens,
          });
          await wllama.createCompletion({
            ...native,
            prompt,
            grammar,
            max_tokens: maxTokens,
            abortSignal: signal,
            stream: true,
            onData: (chunk) => output.enqueue(chunk),
          });
          output.close();
        },
      }),
  });
