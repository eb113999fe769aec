/** A name and JSON arguments, each in an element of its own. */
import type { Format } from "../types.js";
import { sampleArguments, writes } from "./shared.js";

const begin = (name: string) => `<|plamo:begin_${name}:plamo|>`;
const end = (name: string) => `<|plamo:end_${name}:plamo|>`;
const element = (name: string, content: string) => begin(name) + content + end(name);
const jsonFollows = "<|plamo:constrain|>json<|plamo:msg|>";

/** PLaMo 3. Source: vLLM's parser. */
export const plamo3: Format = {
  name: "plamo3",
  sample: `${element("think", "Check.")}${element(
    "tool_requests",
    element(
      "tool_request",
      element("tool_name", "get_weather") + element("tool_arguments", jsonFollows + sampleArguments),
    ),
  )}<|plamo:tag|>`,
  // Each tag is a word between two tokens.
  specialTokens: ["<|plamo:begin_", "<|plamo:end_", ":plamo|>", "<|plamo:constrain|>", "<|plamo:msg|>"],
  reasoning: [{ open: begin("think"), close: end("think") }],
  callsInReasoning: true,
  endOfTurn: ["<|plamo:tag|>"],
  calls: [
    {
      open: begin("tool_requests"),
      calls: [
        {
          open: [
            begin("tool_request"),
            begin("tool_name"),
            "{name}",
            end("tool_name"),
            begin("tool_arguments"),
            jsonFollows,
          ],
          body: { type: "json" },
          close: [end("tool_arguments"), end("tool_request")],
        },
      ],
      close: end("tool_requests"),
    },
  ],
  writes: writes({
    open: begin("tool_requests"),
    call: element(
      "tool_request",
      element("tool_name", "{name}") + element("tool_arguments", `${jsonFollows}{arguments}`),
    ),
    close: end("tool_requests"),
  }),
};
