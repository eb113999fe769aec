/** Ollama, through `/api/generate` in raw mode. It takes no grammar, and has no route to its tokenizer. */
import { type Server, stringOr } from "./server.js";

export const ollama: Server = {
  name: "ollama",
  owner: "library",
  signs: { "/api/version": "version", "/api/tags": "models" },
  noTemplate: "Ollama has only a Go template for this model, or lacks the model",
  grammars: "json",
  alwaysAddsBos: true,
  needsFittingLimit: false,
  lacks: ["logit_bias"],
  caveat:
    "Ollama strips control tokens from raw output. If this model writes its calls with them, as Gemma 4, Mistral " +
    'and gpt-oss do, use server: "chat" (--server chat).',

  async describe(upstream, model) {
    const template = stringOr((await upstream.ask("/api/show", { model }))?.template);
    // Go templates have no `{% … %}` statements.
    return { template: template?.includes("{%") ? template : undefined };
  },
  constrainToJson: (schema) => ({ format: schema }),
  complete: ({ model, prompt, maxTokens, sampling: { repetition_penalty, ...sampling }, jsonSchema }) => ({
    path: "/api/generate",
    body: {
      model,
      prompt,
      format: jsonSchema,
      raw: true,
      think: false,
      stream: true,
      // By default Ollama silently cuts the head off a prompt that is too long, and the tools go with it.
      truncate: false,
      shift: false,
      options: { num_predict: maxTokens, ...sampling, repeat_penalty: repetition_penalty },
    },
  }),
};
