/** vLLM, through `/v1/completions`. */
import { toStructuralTag } from "../../prompt/grammar/grammars.js";
import { isObject } from "../../shared/json.js";
import { type Completion, type Server, stringOr } from "./server.js";

/** The request that vLLM and SGLang share. */
export const openAiCompletion = ({ model, prompt, maxTokens, sampling }: Completion) => ({
  model,
  prompt,
  max_tokens: maxTokens,
  ...sampling,
  stream: true,
  stream_options: { include_usage: true },
  skip_special_tokens: false,
});

export const structuralTag = (grammar: string) => ({ type: "structural_tag", format: { type: "grammar", grammar } });

const tokenText = (token: unknown) => stringOr(isObject(token) ? token.content : token);

export const vllm: Server = {
  name: "vllm",
  owner: "vllm",
  signs: { "/version": "version", "/tokenizer_info": "tokenizer_class" },
  noTemplate: "vLLM gives it only when started with --enable-tokenizer-info-endpoint",
  grammars: "late",
  alwaysAddsBos: false,
  needsFittingLimit: true,

  async describe(upstream) {
    const config = await upstream.ask("/tokenizer_info");
    return {
      template: config?.chat_template ? config : undefined,
      bosToken: tokenText(config?.bos_token),
      eosToken: tokenText(config?.eos_token),
    };
  },
  tokenize: async (upstream, prompt, addBos, model) =>
    (await upstream.ask("/tokenize", { model, prompt, add_special_tokens: addBos }))?.tokens,
  constrain: (request) => ({ structured_outputs: { structural_tag: JSON.stringify(toStructuralTag(request)) } }),
  complete: (completion) => ({
    path: "/v1/completions",
    body: {
      ...openAiCompletion(completion),
      spaces_between_special_tokens: false,
      add_special_tokens: completion.needsBos,
      structured_outputs: completion.grammar && { structural_tag: JSON.stringify(structuralTag(completion.grammar)) },
    },
  }),
};
