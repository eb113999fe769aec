/** A reply keeps its prompt for a retry, in pages that replies share or, when many are open, compressed. */
import { expect, test, vi } from "vitest";
import { bodyOf, PATHS } from "./clients.ts";
import { setUp } from "./upstreams.ts";

const START = '<tool_call>\n{"name": "time';

test("each of many open replies is asked again with its own whole prompt, and so are those after them", async () => {
  const compressors = vi.spyOn(globalThis, "CompressionStream");
  const gateway = setUp("ollama");
  for (const count of [24, 3]) {
    const { sent, replies, post } = gateway;
    sent.length = 0;
    let answer = (_text) => {};
    const broken = new Promise((resolve) => (answer = resolve));
    const responses = [];
    for (let at = 0; at < count; at++) {
      replies.push(broken);
      const messages = [{ role: "user", content: `${count} ${at} é 日本 😀\ufeff`.repeat(15_000 + at) }];
      responses.push(post(PATHS.chat, { ...bodyOf("chat", { tools: ["time"] }), messages }));
      await vi.waitFor(() => expect(sent).toHaveLength(at + 1), { interval: 5, timeout: 10_000 });
    }
    replies.push(...Array(count).fill('", "arguments": {"city": "Lima"}}\n</tool_call>'));
    answer(`${START}", "arguments": {"city" "Lima"}}\n</tool_call>`);
    for (const response of responses)
      expect((await (await response).json()).choices[0].message.tool_calls).toHaveLength(1);

    const prompts = sent.map(({ prompt }) => prompt);
    const again = new Set(prompts.slice(count));
    expect(prompts.slice(0, count).filter((prompt) => again.has(prompt + START)).length).toBe(count);
  }
  expect(compressors.mock.calls.length).toBeGreaterThan(0);
  expect(compressors.mock.calls.length).toBeLessThan(24);
  compressors.mockRestore();
}, 60_000);
