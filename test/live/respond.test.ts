import { expect, test } from "vitest";
import { startLlama } from "./llama.ts";

const llama = await startLlama({ control: true });
test("writes", async () => {
  const text = "a𓀀b <think>你好";
  const reply = await llama.post("/completion", {
    prompt: "Hi",
    preserved_tokens: ["<think>"],
    ...(await llama.force(text)),
  });
  expect((await reply.json()).content).toBe(text);
});
