/** SGLang, through `/v1/completions`. Its own `/generate` repeats all the text so far in each frame. */
import { toStructuralTag } from "../../prompt/grammar/grammars.js";
import type { Server } from "./server.js";
import { openAiCompletion, structuralTag } from "./vllm.js";

export const sglang: Server = {
  name: "sglang",
  owner: "sglang",
  signs: { "/model_info": "model_path", "/get_model_info": "model_path" },
  noTemplate: "SGLang has no route for it",
  grammars: "late",
  alwaysAddsBos: true,
  needsFittingLimit: true,

  describe: async () => ({}),
  tokenize: async (upstream, prompt, addBos, model) =>
    (await upstream.ask("/v1/tokenize", { model, prompt, add_special_tokens: addBos }))?.tokens,
  constrain: (request) => ({ response_format: toStructuralTag(request) }),
  complete: (completion) => ({
    path: "/v1/completions",
    body: { ...openAiCompletion(completion), response_format: completion.grammar && structuralTag(completion.grammar) },
  }),
};
