/** `[TOOL_CALLS]`, then a name and JSON, or a list of call objects. */
import type { Format } from "../types.js";
import { list, sampleArguments, think, writes, writtenList } from "./shared.js";

/** Mistral, Ministral, Magistral and Devstral. Source: their chat templates and `mistral-common`. */
export const mistral: Format = {
  name: "mistral",
  aliases: ["ministral"],
  sample: `[THINK]Check.[/THINK][TOOL_CALLS]get_weather[ARGS]${sampleArguments}</s>`,
  specialTokens: ["[THINK]", "[/THINK]", "[TOOL_CALLS]", "[CALL_ID]", "[ARGS]"],
  // Models with the v11 tokenizer write `<think>`.
  reasoning: [{ open: "[THINK]", close: "[/THINK]" }, ...think],
  callsInReasoning: true,
  endOfTurn: ["</s>"],
  calls: [
    // Tokenizers before v11.
    list({ body: { type: "call-object", idKeys: ["id"] } }, "[TOOL_CALLS]"),
    // Only v11 writes an id. Some servers strip `[ARGS]`.
    {
      open: ["[TOOL_CALLS]", "{name}", { optional: "[CALL_ID]{id}" }, { optional: "[ARGS]" }],
      body: { type: "json" },
    },
  ],
  lenient: {
    calls: [
      // Servers also strip `[TOOL_CALLS]`.
      {
        where: "bare-segment",
        wholeAnswer: true,
        open: ["{name}", { optional: "[ARGS]" }],
        body: { type: "json" },
      },
    ],
  },
  // The templates refuse an id of any other length.
  generatedId: { prefix: "", length: 9 },
  writes: writes(
    { call: "[TOOL_CALLS]{name}[ARGS]{arguments}", body: "json" },
    { call: "[TOOL_CALLS]{name}[CALL_ID]{id}[ARGS]{arguments}", body: "json" },
    writtenList("[TOOL_CALLS]"),
    writtenList("[TOOL_CALLS]", "", '{"name": "{name}", "arguments": {arguments}, "id": "{id}"}'),
    writtenList("[TOOL_CALLS]", "", '{"id": "{id}", "name": "{name}", "arguments": {arguments}}'),
  ),
};
