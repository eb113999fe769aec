/** vLLM, through `/v1/completions`. */
import { badSetup } from "../../shared/errors.js";
import { tokenText } from "../../shared/tokenizer-config.js";
import { completionBody, structuralTag, tokenizingRenderer } from "./completions.js";
import { countOr, type Server } from "./server.js";

export const vllm: Server = {
  name: "vllm",
  owner: "vllm",
  signs: { "/version": "version", "/tokenizer_info": "tokenizer_class" },
  grammars: "late",
  alwaysAddsBos: false,
  spareTokens: 1,

  async describe(server, { name, listed, context }) {
    // The route is there only under --enable-tokenizer-info-endpoint.
    const config = await server.ask("/tokenizer_info");
    if (config?.tokenizer_class === "MistralTokenizer")
      throw badSetup(
        "vLLM's Mistral tokenizer reads control tokens as plain letters. Start vLLM with --tokenizer-mode hf.",
      );
    return {
      name,
      template: config?.chat_template ? config : undefined,
      bosToken: tokenText(config?.bos_token),
      eosToken: tokenText(config?.eos_token),
      contextLength: countOr(listed?.max_model_len) ?? context,
    };
  },
  tokenize: async (server, prompt, addBos, model) =>
    (await server.ask("/tokenize", { model, prompt, add_special_tokens: addBos }))?.tokens,
  renderer: (server, { name }) => tokenizingRenderer(server, "", name),
  complete: (completion) => ({
    path: "/v1/completions",
    body: {
      ...completionBody(completion),
      spaces_between_special_tokens: false,
      add_special_tokens: completion.needsBos,
      structured_outputs: completion.grammar && { structural_tag: JSON.stringify(structuralTag(completion.grammar)) },
    },
  }),
};
