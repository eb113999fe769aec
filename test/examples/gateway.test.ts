// The demo, and the examples that use the gateway.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../gateway/command.ts";
import { mockUpstream } from "../gateway/upstreams.ts";
import { example, runExample, weekdayLoop } from "./scripts.js";

test("the demo serves the example client a tool loop with no model, and stops on SIGTERM", async () => {
  const demo = spawn(process.execPath, [example("demo/demo.mjs"), "--port", "0"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => demo.kill());
  const [banner] = await Promise.race([once(demo.stdout, "data"), once(demo, "close")]);
  const [url] = /http:\S+/.exec(banner);

  const { stdout } = await runExample("gateway/client.mjs", [], { BASE_URL: `${url}/v1` });
  expect(stdout).toMatch(/^\[call\] weekday .*\n\[result\] Friday\nThe tool said: Friday\n$/);
  demo.kill();
  expect(await once(demo, "close")).toEqual([0, null]);
});

test("Anthropic's client reaches an open model with no server between", async () => {
  const upstream = mockUpstream("llama.cpp");
  upstream.replies.push(weekdayLoop.turns[0]);
  const { stdout } = await runExample("gateway/in-process.mjs", [], { UPSTREAM: (await listen(upstream.fetch)).url });
  expect(stdout).toMatch(/^\[thinking\] A tool knows\.\s+\[tool_use\] {"date":"2030-03-01"}\n$/);
});
