/** SGLang, through `/v1/completions`. Its own `/generate` repeats all the text so far in each frame. */
import { samplingOf } from "../../protocols/reading.js";
import { isObject, tryParse } from "../../shared/json.js";
import { completionBody, structuralTag, tokenizingRenderer } from "./completions.js";
import { countOr, type ListedModel, type Server, stringOr } from "./server.js";

/** An adapter is listed by its bare name, but that name selects the base model. */
const fullName = ({ id, parent }: ListedModel) => (parent ? `${parent}:${id}` : id);

export const sglang: Server = {
  name: "sglang",
  owner: "sglang",
  signs: { "/model_info": "model_path", "/get_model_info": "model_path" },
  grammars: "late",
  alwaysAddsBos: true,
  // Speculative decoding counts its draft tokens with the prompt.
  spareTokens: 256,
  withoutSampling:
    "SGLang does not apply the model's generation_config.json to raw prompts, so a client that sets no sampling gets " +
    "temperature 1. Give the model's settings as sampling (--sampling temperature=0.6).",

  nameOf: fullName,
  answersTo: (model, name) => name === fullName(model),
  async describe(server, { name, listed, context }) {
    const info = (await server.ask("/model_info")) ?? (await server.ask("/get_model_info"));
    const given = info?.preferred_sampling_params;
    const preferred = typeof given === "string" ? tryParse(given) : given;
    return {
      name: listed ? fullName(listed) : name,
      contextLength: countOr(listed?.max_model_len) ?? context,
      otherNames: [stringOr(info?.model_path)],
      parser: stringOr(info?.tool_call_parser),
      // The defaults of the route's own fields would override these.
      sampling: isObject(preferred) ? samplingOf(preferred) : undefined,
    };
  },
  tokenize: async (server, prompt, addBos, model) =>
    (await server.ask("/v1/tokenize", { model, prompt, add_special_tokens: addBos }))?.tokens,
  renderer: (server, { name }) => tokenizingRenderer(server, "/v1", name),
  complete: (completion) => ({
    path: "/v1/completions",
    body: { ...completionBody(completion), response_format: completion.grammar && structuralTag(completion.grammar) },
  }),
};
