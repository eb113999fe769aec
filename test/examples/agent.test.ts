import { expect, test } from "vitest";
import { loopback } from "../reply/loopback.js";
import { chatDelta, replay, sse, writers } from "../reply/upstreams.js";
import { runExample, tokensOf } from "./scripts.js";

const route = await loopback();

const unparsedChat = (output) =>
  replay([...tokensOf(output).map((content) => chatDelta({ content })), chatDelta({}, "stop"), "[DONE]"].map(sse));

test("runs the tool that the model's markup calls, and answers with its result", async () => {
  const call = writers.qwen3_coder.call("add_days", { date: "2030-03-01", days: 45 });
  const turns = [`<think>A tool knows.</think>${call}`, "It is 15 April."];
  const requests = [];
  const BASE_URL = route((body) => unparsedChat(turns[requests.push(body) - 1]));

  const { stdout } = await runExample("agent/agent.mjs", ["Which date?"], { BASE_URL });

  expect(stdout.split("\n")).toEqual([
    "[reasoning] A tool knows.",
    '[call] add_days {"date":"2030-03-01","days":45}',
    "[result] 2030-04-15",
    "It is 15 April.",
    "",
  ]);
  expect(requests[1].messages).toMatchObject([
    { role: "user", content: "Which date?" },
    { role: "assistant", tool_calls: [{ function: { name: "add_days" } }] },
    { role: "tool", content: "2030-04-15" },
  ]);
});

test("fails with the server's error", async () => {
  const BASE_URL = route(() => Response.json({ error: { message: "No such model." } }, { status: 404 }));
  await expect(runExample("agent/agent.mjs", [], { BASE_URL })).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No such model."),
  });
});

test("asks for the format of a model that it does not know", async () => {
  const BASE_URL = route(() => unparsedChat("Hello."));
  await expect(runExample("agent/agent.mjs", [], { BASE_URL, MODEL: "mine" })).rejects.toMatchObject({
    stderr: expect.stringContaining("Name one in FORMAT"),
  });
  expect((await runExample("agent/agent.mjs", [], { BASE_URL, MODEL: "mine", FORMAT: "hermes" })).stdout).toBe(
    "Hello.\n",
  );
});
