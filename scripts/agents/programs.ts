/** What the tests know of each agent: how to run it once, its tools, and a configuration that a user might have. */
import { resolve } from "node:path";

const mcp = { command: process.execPath, args: [resolve("scripts/agents/mcp-server.mjs")] };

/**
 * `files(elsewhere)` names another server and model, which `launch` must override without changing a file.
 * `compacting` is a phrase from the agent's request for a summary. `env` stops what would only wait for the network.
 */
export const PROGRAMS = {
  claude: {
    path: "@anthropic-ai/claude-code-linux-x64/claude",
    args: ["-p", "Do the task.", "--permission-mode", "acceptEdits", "--allowedTools", "mcp__demo__lookup"],
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    files: (elsewhere) => ({
      ".claude/settings.json": JSON.stringify({
        model: "opus",
        env: { ANTHROPIC_BASE_URL: elsewhere },
        enableAllProjectMcpServers: true,
      }),
      "work/.mcp.json": JSON.stringify({ mcpServers: { demo: mcp } }),
    }),
    read: (file_path) => ["Read", { file_path }],
    view: (file_path) => ["Read", { file_path }],
    write: (file_path, content) => ["Write", { file_path, content }],
    lookup: (zip) => ["mcp__demo__lookup", { zip }],
    compacting: "create a detailed summary",
  },
  codex: {
    path: "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex",
    args: ["exec", "--skip-git-repo-check", "-s", "workspace-write", "Do the task."],
    env: {},
    files: (elsewhere) => ({
      ".codex/config.toml": `
        model = "gpt-5.5"
        model_provider = "other"
        check_for_update_on_startup = false
        analytics.enabled = false
        model_providers.other = { name = "other", base_url = "${elsewhere}" }
        mcp_servers.demo = { command = "${mcp.command}", args = ["${mcp.args[0]}"] }`,
    }),
    read: (file) => ["exec_command", { cmd: `cat ${file}` }],
    view: (path) => ["view_image", { path }],
    write: (file, text) => [
      "apply_patch",
      { input: `*** Begin Patch\n*** Add File: ${file}\n+${text}*** End Patch\n` },
    ],
    lookup: (zip) => ["lookup", { zip }],
    compacting: "CONTEXT CHECKPOINT COMPACTION",
  },
  opencode: {
    path: "opencode-linux-x64/bin/opencode",
    args: ["run", "Do the task."],
    env: { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_DEFAULT_PLUGINS: "1", npm_config_offline: "true" },
    files: (elsewhere) => ({
      ".config/opencode/opencode.json": JSON.stringify({
        $schema: "https://opencode.ai/config.json",
        autoupdate: false,
        model: "other/big",
        agent: { build: { model: "other/big" }, title: { model: "other/big" } },
        provider: { other: { npm: "@ai-sdk/openai-compatible", options: { baseURL: elsewhere }, models: { big: {} } } },
        mcp: { demo: { type: "local", command: [mcp.command, ...mcp.args] } },
      }),
    }),
    read: (filePath) => ["read", { filePath }],
    view: (filePath) => ["read", { filePath }],
    write: (filePath, content) => ["write", { filePath, content }],
    lookup: (zip) => ["demo_lookup", { zip }],
    compacting: "anchored summary",
  },
};
