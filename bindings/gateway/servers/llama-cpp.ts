/** llama.cpp's server, through `/completion`. */
import { isObject, listOr } from "../../shared/json.js";
import { tokenText } from "../../shared/tokenizer-config.js";
import { countOr, QUESTION, type Server, stringOr } from "./server.js";

const fieldOf = (object: unknown, name: string) => (isObject(object) ? object[name] : undefined);

export const llamaCpp: Server = {
  name: "llama.cpp",
  owner: "llamacpp",
  signs: { "/props": "chat_template" },
  grammars: "whole",
  alwaysAddsBos: true,

  answersTo: ({ aliases }, name) => listOr(aliases).includes(name),
  async describe(server, { name, context }) {
    let props = await server.ask("/props");
    // A router answers for a model only when it is named, and loads it first.
    const path = `/props?model=${encodeURIComponent(name ?? "")}`;
    if (!props?.chat_template && name) props = await (props ? server.call(path) : server.ask(path));
    const [usual, forTools] = [stringOr(props?.chat_template), stringOr(props?.chat_template_tool_use)];
    const named = [
      { name: "default", template: usual },
      { name: "tool_use", template: forTools },
    ];
    const own = await server.ask("/apply-template", { model: name, messages: [QUESTION] }).catch(() => undefined);
    return {
      name,
      template: usual && forTools ? { chat_template: named } : usual,
      bosToken: tokenText(props?.bos_token),
      eosToken: tokenText(props?.eos_token),
      contextLength: countOr(fieldOf(props?.default_generation_settings, "n_ctx")) ?? context,
      otherNames: [stringOr(props?.model_path)],
      imageMarker: fieldOf(props?.modalities, "vision") ? (stringOr(props?.media_marker) ?? "<__media__>") : undefined,
      ownPrompt: stringOr(own?.prompt),
    };
  },
  async glance(_, { name, listed, context }) {
    const args = listOr(fieldOf(listed?.status, "args"));
    const given = args.includes("--ctx-size") ? Number(args[args.indexOf("--ctx-size") + 1]) : undefined;
    return {
      name,
      contextLength: countOr(fieldOf(listed?.meta, "n_ctx")) ?? countOr(given) ?? context,
      imageMarker: listOr(fieldOf(listed?.architecture, "input_modalities")).includes("image") ? "" : undefined,
    };
  },
  tokenize: async (server, content, addBos, model) =>
    (await server.ask("/tokenize", { model, content, add_special: addBos, parse_special: true }))?.tokens,
  complete: ({
    model,
    prompt,
    images,
    maxTokens,
    sampling: { repetition_penalty, ...sampling },
    specialTokens,
    grammar,
  }) => ({
    path: "/completion",
    body: {
      model,
      prompt: images?.length ? { prompt_string: prompt, multimodal_data: images } : prompt,
      n_predict: maxTokens,
      ...sampling,
      repeat_penalty: repetition_penalty,
      grammar,
      stream: true,
      preserved_tokens: specialTokens,
    },
  }),
};
