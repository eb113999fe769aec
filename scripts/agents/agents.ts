// Real coding agents, through `toolsift serve`, on a real llama.cpp server whose output is scripted. run.sh starts this.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { folder } from "../../test/cli/command.ts";
import { hermesCall } from "../../test/gateway/clients.ts";
import { serve } from "../../test/gateway/command.ts";
import { startLlama } from "../../test/live/llama.ts";
import { scripted } from "../../test/live/scripted.ts";

if (Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("Agents run only where the network has nothing but loopback. Use scripts/agents/run.sh.");

const llama = await startLlama({ control: true });
const mcpServer = resolve("scripts/agents/mcp-server.mjs");
const ANSWER = "All done.";

/**
 * Runs an agent in an empty home and environment, while the model makes `calls`, one a turn, and then answers. Returns
 * the results that the model was shown, and the working folder.
 */
async function runAgent(agent, calls) {
  const resultsIn = (prompt) =>
    [...prompt.matchAll(/<tool_response>\n(.*?)\n<\/tool_response>/gs)].map(([, text]) => text);
  const home = mkdtempSync(join(folder, "home-"));
  const work = join(home, "work");
  const steps = calls(work);
  const proxy = await scripted(llama, (prompt) => {
    // A request with no tools asks for a title.
    if (!prompt.includes("<tools>")) return "A title";
    const step = steps[resultsIn(prompt).length];
    return `<think>\nNext step.\n</think>\n\n${step ? hermesCall(...step) : ANSWER}`;
  });
  const gateway = await serve(proxy.url, ["--api-key", "dummy"]);
  const { program, args, env, files = {} } = agent(gateway.baseURL);
  for (const [name, text] of Object.entries({ "work/a.txt": "The word is marmalade.\n", ...files })) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  }

  const running = promisify(execFile)(join(process.env.TOOLSIFT_AGENTS, "node_modules", program), args, {
    cwd: work,
    env: { HOME: home, PATH: "/usr/bin:/bin", ...env },
    timeout: 240_000,
  });
  running.child.stdin.end();
  expect((await running).stdout).toContain(ANSWER);
  expect(gateway.log().filter(({ event }) => event === "error")).toEqual([]);

  // Each prompt starts with the whole of the one before it, so a prefix cache would hit.
  const turns = proxy.prompts.filter((prompt) => prompt.includes("<tools>"));
  expect(turns).toHaveLength(steps.length + 1);
  for (const [index, prompt] of turns.slice(1).entries())
    expect(prompt.slice(0, turns[index].length)).toBe(turns[index]);
  return { results: resultsIn(turns.at(-1)), read: (name) => readFileSync(join(work, name), "utf8") };
}

const holding = (...texts) => texts.map((text) => expect.stringContaining(text));

describe("Codex", () => {
  const codex = (model) => (baseURL) => ({
    program: "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex",
    args: ["exec", "--skip-git-repo-check", "-s", "workspace-write", "Do the task."],
    env: { LOCAL_KEY: "dummy" },
    files: {
      ".codex/config.toml": `
        model = "${model}"
        model_provider = "local"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        [model_providers.local]
        name = "local"
        base_url = "${baseURL}/v1"
        wire_api = "responses"
        env_key = "LOCAL_KEY"
        request_max_retries = 0
        stream_max_retries = 0
        [mcp_servers.demo]
        command = "${process.execPath}"
        args = ["${mcpServer}"]`,
    },
  });

  test("runs a shell command and an MCP tool", async () => {
    const { results } = await runAgent(codex("qwen3"), () => [
      ["exec_command", { cmd: "cat a.txt" }],
      ["lookup", { zip: "10115" }],
    ]);
    expect(results).toEqual(holding("marmalade", "The string 10115 is Berlin"));
  });

  // Codex offers this tool only to a model whose name it knows.
  test("applies a patch", async () => {
    const input = '*** Begin Patch\n*** Add File: b.txt\n+Say "hi".\n*** End Patch\n';
    const { read } = await runAgent(codex("gpt-5.5"), () => [["apply_patch", { input }]]);
    expect(read("b.txt")).toBe('Say "hi".\n');
  });
});

test("Claude Code reads, writes, and loads and calls an MCP tool", async () => {
  const mcp = JSON.stringify({ mcpServers: { demo: { command: process.execPath, args: [mcpServer] } } });
  const claude = (baseURL) => ({
    program: "@anthropic-ai/claude-code-linux-x64/claude",
    args: ["-p", "Do the task.", "--model", "qwen3", "--permission-mode", "acceptEdits"] //
      .concat("--mcp-config", mcp, "--allowedTools", "mcp__demo__lookup"),
    env: {
      ANTHROPIC_BASE_URL: baseURL,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
    },
  });
  const { results, read } = await runAgent(claude, (work) => [
    ["Read", { file_path: join(work, "a.txt") }],
    ["Write", { file_path: join(work, "b.txt"), content: 'Say "hi".\n' }],
    ["ToolSearch", { query: "select:mcp__demo__lookup" }],
    ["mcp__demo__lookup", { zip: "10115" }],
  ]);
  expect(results).toEqual(holding("marmalade", "b.txt", "Finds a city.", "The string 10115 is Berlin"));
  expect(read("b.txt")).toBe('Say "hi".\n');
});

test("OpenCode reads and writes", async () => {
  const model = { tool_call: true, reasoning: true, limit: { context: 131_072, output: 8192 } };
  const opencode = (baseURL) => ({
    program: "opencode-linux-x64/bin/opencode",
    args: ["run", "Do the task."],
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      npm_config_offline: "true",
    },
    files: {
      "work/opencode.json": JSON.stringify({
        autoupdate: false,
        share: "disabled",
        model: "local/qwen3",
        provider: {
          local: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${baseURL}/v1`, apiKey: "dummy" },
            models: { qwen3: model },
          },
        },
      }),
    },
  });
  const { results, read } = await runAgent(opencode, (work) => [
    ["read", { filePath: join(work, "a.txt") }],
    ["write", { filePath: join(work, "b.txt"), content: 'Say "hi".\n' }],
  ]);
  expect(results[0]).toContain("marmalade");
  expect(read("b.txt")).toBe('Say "hi".\n');
});
