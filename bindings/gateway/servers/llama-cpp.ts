/** llama.cpp's server, through `/completion`. */
import { toGbnf } from "../../prompt/grammar/grammars.js";
import { type Server, stringOr } from "./server.js";

export const llamaCpp: Server = {
  name: "llama.cpp",
  owner: "llamacpp",
  signs: { "/props": "chat_template" },
  noTemplate: "llama.cpp's /props has none",
  grammars: "whole",
  alwaysAddsBos: true,
  needsFittingLimit: false,

  async describe(upstream, model) {
    let props = await upstream.ask("/props");
    // A server that routes between several models answers for one only when it is named.
    if (!props?.chat_template && model) props = await upstream.ask(`/props?model=${encodeURIComponent(model)}`);
    const [usual, forTools] = [stringOr(props?.chat_template), stringOr(props?.chat_template_tool_use)];
    const named = [
      { name: "default", template: usual },
      { name: "tool_use", template: forTools },
    ];
    return {
      template: usual && forTools ? { chat_template: named } : usual,
      bosToken: stringOr(props?.bos_token),
      eosToken: stringOr(props?.eos_token),
    };
  },
  tokenize: async (upstream, content, addBos, model) =>
    (await upstream.ask("/tokenize", { model, content, add_special: addBos, parse_special: true }))?.tokens,
  constrain: (request) => ({ grammar: toGbnf(request) }),
  complete: ({ model, prompt, maxTokens, sampling: { repetition_penalty, ...sampling }, specialTokens, grammar }) => ({
    path: "/completion",
    body: {
      model,
      prompt,
      n_predict: maxTokens,
      ...sampling,
      repeat_penalty: repetition_penalty,
      grammar,
      stream: true,
      preserved_tokens: specialTokens,
    },
  }),
};
