// transformers.js: ONNX Runtime in a browser tab or in Node.
import { InterruptableStoppingCriteria, TextStreamer } from "@huggingface/transformers";
import { createGateway } from "toolsift/gateway";

const EXACT = { skip_special_tokens: false, clean_up_tokenization_spaces: false };

/** @param {import("@huggingface/transformers").TextGenerationPipeline} pipeline */
export function transformersGateway({ model, tokenizer }) {
  const ends = [model.generation_config?.eos_token_id ?? tokenizer.eos_token_id].flat();
  return createGateway({
    chatTemplate: { ...tokenizer.config, chat_template: tokenizer.chat_template },
    generate: ({ prompt, maxTokens = 4096, sampling, signal }) =>
      new ReadableStream({
        async start(output) {
          const inputs = tokenizer(prompt, { add_special_tokens: false });
          const room = (model.config.max_position_embeddings ?? Infinity) - inputs.input_ids.size;
          if (room <= 0) throw new Error("The prompt is too long.");
          const stopping = new InterruptableStoppingCriteria();
          signal.addEventListener("abort", () => stopping.interrupt());
          /** @type {bigint[]} */
          const ids = [];
          let [sent, reason] = [0, "length"];
          const streamer = new TextStreamer(tokenizer, {
            skip_prompt: true,
            // The streamer's own text is decoded line by line, which costs some tokenizers a space of each indent.
            callback_function() {},
            token_callback_function(tokens) {
              if (ends.includes(Number(tokens[0]))) reason = "stop";
              if (reason === "stop" || signal.aborted) return;
              ids.push(...tokens);
              // A character may take several tokens.
              const text = tokenizer.decode(ids, EXACT).replace(/\uFFFD+$/, "");
              output.enqueue(text.slice(sent));
              sent = text.length;
            },
          });
          await model.generate({
            ...inputs,
            ...sampling,
            ...(sampling.temperature !== undefined && { do_sample: sampling.temperature > 0 }),
            max_new_tokens: Math.min(maxTokens, room),
            stopping_criteria: stopping,
            streamer,
          });
          const usage = { inputTokens: inputs.input_ids.size, outputTokens: ids.length };
          output.enqueue({ type: "finish", reason, usage });
        },
      }),
  });
}
