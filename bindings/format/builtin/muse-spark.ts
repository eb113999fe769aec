/** Messages with `<atem:invoke>` calls, and escaped attributes. */
import type { Format } from "../types.js";
import { namespacedInvoke } from "./invoke.js";
import { museGlimmer, written } from "./muse.js";
import { tags } from "./shared.js";

const invoke = namespacedInvoke("atem:");

/** Meta Muse Spark: Muse Glimmer, with escaped attributes and a recipient for preambles. Source: its chat template. */
export const musespark: Format = {
  ...museGlimmer,
  name: "musespark",
  aliases: ["musespark1x"],
  messages: {
    start: "<|start|>assistant",
    headers: [
      { header: ["to={skip=commentary}", "<|message|>"], holds: "text" },
      ...(museGlimmer.messages?.headers ?? []),
    ],
  },
  calls: [
    {
      where: "message",
      ...tags("atem:function_calls"),
      calls: [{ ...invoke, body: { ...invoke.body, entities: true } }],
    },
  ],
  writes: { ...written, messages: { ...written.messages, preamble: " to=commentary<|message|>" } },
};
