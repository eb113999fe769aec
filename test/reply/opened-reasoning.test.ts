// Where nobody gives the prompt, a model's name says whether its template may have opened the reasoning block.
import { createTranscoder } from "toolsift/http";
import { expect, test } from "vitest";
import { contentOf } from "../support/wire.mjs";
import { chatDelta, sse } from "./upstreams.js";

/** What a client has read after these deltas, and at the reply's end. */
function read(model, deltas, more = {}) {
  const wire = createTranscoder({ protocol: "openai-chat", model, format: "hermes", ...more });
  const early = Buffer.concat(deltas.map((delta) => wire.push(sse(chatDelta(delta)))));
  const whole = Buffer.concat([early, wire.push(sse(chatDelta({}, "stop"))), wire.finish()]);
  return { early: contentOf(early).text, ...contentOf(whole) };
}

const OPENED = [{ content: "Hm." }, { content: "</think>Four." }];

test.each([
  "Qwen/QwQ-32B",
  "qwen3.5:4b",
  "Qwen3-235B-A22B-Thinking-2507",
  "deepseek-ai/DeepSeek-R1-Distill-Llama-8B",
  "deepseek-reasoner",
  "accounts/fireworks/models/glm-4p7",
  "z-ai/glm-5.2",
  "MiniMaxAI/MiniMax-M2.5",
  "NVIDIA-Nemotron-3-Nano-30B-A3B-BF16.gguf",
  "nvidia/nemotron-nano-9b-v2:free",
  "stepfun/step-3.5-flash",
])("%s may start in reasoning", (model) => {
  expect(read(model, OPENED)).toMatchObject({ reasoning: "Hm.", text: "Four." });
  expect(read(model, [{ content: "Four." }])).toMatchObject({ early: "", reasoning: "", text: "Four." });
});

test.each(["Qwen/Qwen3-8B", "qwen3:8b", "qwen3-coder-30b", "glm-4.6", "kimi-k2-0905", "deepseek-v3", "llama3.1"])(
  "%s streams its first text",
  (model) => expect(read(model, [{ content: "Four." }]).early).toBe("Four."),
);

test("the provider's own reasoning, or an option, settles it", () => {
  expect(read("qwq", [{ reasoning: "Hm." }, { content: "Four." }]).early).toBe("Four.");
  for (const more of [{ prompt: "Hi" }, { startInReasoning: false }, { reasoning: false }])
    expect(read("qwq", [{ content: "Four." }], more).early).toBe("Four.");
});

const switched = (variables) => ({ request: { chat_template_kwargs: variables } });

test("a request that switches thinking off streams its first text, if the model has that switch", () => {
  const early = (model, variables) => read(model, [{ content: "Four." }], switched(variables)).early;
  expect(early("qwen3.5:4b", { enable_thinking: false })).toBe("Four.");
  expect(early("kimi-k3", { thinking: false })).toBe("Four.");
  expect(early("qwen3.5:4b", { thinking: false })).toBe("");
  expect(early("qwq", { enable_thinking: false })).toBe("");
});

test.each([{ thinking: true }, { enable_thinking: true }])("under %j any model may start in reasoning", (variables) => {
  expect(read("deepseek-v3.1", OPENED, switched(variables))).toMatchObject({ reasoning: "Hm.", text: "Four." });
});
