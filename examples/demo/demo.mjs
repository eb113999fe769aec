// Runs `toolsift serve` over a replaying upstream, so that a client can be tried with no model. It takes serve's flags.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chatTemplate, reply } from "./model.mjs";
import { startUpstream } from "./upstream.mjs";

const upstream = await startUpstream({ chatTemplate, reply, pace: 15 });
const command = fileURLToPath(new URL("cli.js", import.meta.resolve("toolsift")));
const gateway = spawn(process.execPath, [command, "serve", "--upstream", upstream.url, ...process.argv.slice(2)], {
  stdio: ["ignore", "pipe", "inherit"],
});
// A terminal sends Ctrl-C to the gateway too. This process stays until that one has drained.
process.on("SIGINT", () => {}).on("SIGTERM", () => gateway.kill());

createInterface(gateway.stdout).on("line", (line) => {
  console.log(line);
  const url = /^Serving .* at (\S+)$/.exec(line)?.[1];
  if (!url) return;
  console.log(`
The model is a replay: it calls one harmless tool, and quotes the result. In another terminal, try one of:

  BASE_URL=${url}/v1 node examples/gateway/client.mjs
  ANTHROPIC_BASE_URL=${url} ANTHROPIC_API_KEY=unused claude -p Hello --model demo
  curl ${url}/metrics

docs/agents.md has the set-up for Codex and OpenCode. Ctrl-C stops the demo.`);
});

const [code] = await once(gateway, "close");
upstream.close();
process.exitCode = code ?? 1;
