// wllama: llama.cpp in a browser tab, on a GGUF file.
import { createGateway } from "toolsift/gateway";

/** @param {import("@wllama/wllama").Wllama} wllama With a model loaded. */
export const wllamaGateway = (wllama) =>
  createGateway({
    chatTemplate: wllama.getChatTemplate() ?? undefined,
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
