// `toolsift launch`, with a small program in each agent's place. scripts/agents runs the real ones.
import { exec } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { listen } from "../gateway/command.ts";
import { mockUpstream } from "../gateway/upstreams.ts";
import { folder, run, save, start } from "./command.ts";

/** It says what it was given, and what the gateway answers at the address that it was told. */
const AGENT = `
const args = process.argv.slice(2);
if (args[0] === "debug") {
  const entry = (base_instructions, more) => ({ base_instructions, apply_patch_tool_type: "freeform", ...more });
  console.log(JSON.stringify({ models: [entry("Write a script.", { tool_mode: "code" }), entry("Call tools.")] }));
} else if (args.includes("wait")) {
  process.on("SIGINT", () => ask().then((answer) => console.log(answer)));
  console.log("waiting");
  setTimeout(() => {}, 60_000);
} else {
  const file = /(?:model_catalog_json="|^--settings,)([/].*?json)/.exec(args.join())?.[1];
  const written = file && JSON.parse(require("node:fs").readFileSync(file, "utf8"));
  ask().then((answer) => console.log(JSON.stringify({ args, env: process.env, written, answer })));
  process.exitCode = Number(process.env.EXIT ?? 0);
}
async function ask() {
  const [url] = /http:..127.0.0.1:\\d+/.exec(JSON.stringify([args, process.env]));
  const headers = { authorization: "Bearer " + (process.env.ANTHROPIC_AUTH_TOKEN ?? process.env.TOOLSIFT_API_KEY) };
  await fetch(url + "/api/hello").catch(() => {});
  const body = JSON.stringify({ messages: [{ role: "user", content: "Hi" }] });
  const reply = await fetch(url + "/v1/chat/completions", { method: "POST", headers, body }).catch(() => {});
  return (await reply?.json())?.choices?.[0].message.content;
}`;

const bin = mkdtempSync(join(folder, "bin-"));
const NAMES = ["claude", "codex", "opencode"];
for (const name of NAMES) writeFileSync(join(bin, name), `#!${process.execPath}\n${AGENT}`, { mode: 0o755 });

async function setUp(options = {}, more = {}) {
  const mock = mockUpstream("vllm", { contextLength: 65_536, ...options });
  const home = mkdtempSync(join(folder, "home-"));
  const flags = ["--upstream", (await listen(mock.fetch)).url];
  const env = { PATH: bin, HOME: home, TMPDIR: home, ...more };
  async function launch(name, ...args) {
    const ended = await run(["launch", name, ...flags, ...args], "", env);
    return { ...ended, ...(ended.stdout.startsWith("{") && JSON.parse(ended.stdout)) };
  }
  return { mock, home, flags, env, launch };
}

const listing = (...ids) => ({
  routes: { "GET /v1/models": () => ({ data: ids.map((id) => ({ id, owned_by: "vllm", max_model_len: 65_536 })) }) },
});

test.each(NAMES)("%s reaches the model with its key, and nothing is left behind", async (name) => {
  const { launch, home } = await setUp({}, { TOOLSIFT_UPSTREAM_KEY: "upstream-secret", EXIT: "7" });
  const { answer, code, stderr, args, env } = await launch(name, "--api-key", "gateway-secret");
  expect({ answer, code, stderr }).toEqual({ answer: "Hello.", code: 7, stderr: "" });
  expect(args.join()).not.toContain("secret");
  expect(JSON.stringify(env)).not.toContain("upstream-secret");
  expect(readdirSync(home)).toEqual([]);
});

describe("the model and its context", () => {
  test("are told to Claude Code, over the user's own settings", async () => {
    const { args, env } = await (await setUp()).launch("claude");
    const told = { ANTHROPIC_DEFAULT_HAIKU_MODEL: "served", CLAUDE_CODE_MAX_CONTEXT_TOKENS: "65536" };
    expect([env, args[0], JSON.parse(args[1]).env]).toMatchObject([told, "--settings", told]);
  });

  test("are told to Codex, in a catalogue that gives it apply_patch", async () => {
    const { args, written } = await (await setUp()).launch("codex");
    expect(args).toEqual(expect.arrayContaining(['model="served"', "model_context_window=65536"]));
    expect(written.models).toMatchObject([
      { slug: "served", apply_patch_tool_type: "freeform", base_instructions: "Call tools." },
    ]);
  });

  test("are told to OpenCode, beside what the user set", async () => {
    const { launch } = await setUp({}, { OPENCODE_CONFIG_CONTENT: '{"theme":"dark","provider":{"own":{}}}' });
    expect(JSON.parse((await launch("opencode")).env.OPENCODE_CONFIG_CONTENT)).toMatchObject({
      theme: "dark",
      model: "toolsift/served",
      provider: { own: {}, toolsift: { models: { served: { limit: { context: 65_536 } } } } },
    });
  });

  test("must be chosen among several", async () => {
    const { launch } = await setUp(listing("a", "b"));
    expect(await launch("claude")).toMatchObject({ code: 2, stderr: expect.stringContaining("--model: a, b") });
    expect((await launch("claude", "--model", "b")).env.ANTHROPIC_MODEL).toBe("b");
  });

  test("are given by flags for a chat upstream", async () => {
    const { launch } = await setUp();
    const chat = ["claude", "--server", "chat", "--model", "qwen3"];
    expect((await launch(...chat)).stderr).toContain("give it as --context");
    expect((await launch(...chat, "--context", "50000")).env.CLAUDE_CODE_MAX_CONTEXT_TOKENS).toBe("50000");
  });

  test("draw a warning when no agent would fit", async () => {
    const { stderr } = await (await setUp({ contextLength: 4096 })).launch("claude");
    expect(stderr).toContain("has a context of 4096 tokens");
  });
});

test.each([
  [
    ["run", "--model", "x", "a b"],
    ["run", "--model", "x", "a b"],
  ],
  [
    ["--", "--print", "--help"],
    ["--print", "--help"],
  ],
  [
    ["--drain=1", "-p", "Hi", "--", "x"],
    ["-p", "Hi", "--", "x"],
  ],
])("of %j, the agent gets %j", async (given, args) => {
  expect(await (await setUp()).launch("opencode", ...given)).toMatchObject({ args });
});

test("Claude Code is given one --settings, with the user's own and the gateway's address", async () => {
  const own = {
    theme: "dark",
    env: { OWN: "secret", ANTHROPIC_BASE_URL: "http://cloud.test" },
    permissions: { deny: ["Bash"] },
  };
  const { launch } = await setUp();
  for (const given of [["--settings", save(own)], [`--settings=${JSON.stringify(own)}`]]) {
    const { args, env, written } = await launch("claude", "-p", ...given, "Hi");
    expect(args).toEqual(["--settings", expect.stringMatching(/json$/), "-p", "Hi"]);
    expect(written).toMatchObject({
      theme: "dark",
      env: { OWN: "secret", ANTHROPIC_BASE_URL: env.ANTHROPIC_BASE_URL },
      permissions: { deny: ["WebSearch", "Bash"] },
    });
    expect((await launch("claude", "--print", ...given)).code).toBe(2);
  }
});

test("loopback is kept from the user's proxy", async () => {
  const { launch } = await setUp({}, { HTTPS_PROXY: "http://proxy.test", NO_PROXY: "a.test" });
  expect((await launch("codex")).env).toMatchObject({ NO_PROXY: "a.test,127.0.0.1" });
});

test("the gateway outlives an interrupt, and ends with the agent", async () => {
  const { flags, env } = await setUp();
  const { child, ended } = start(["launch", "claude", ...flags, "wait"], env);
  await once(child.stdout, "data");
  child.kill("SIGINT");
  expect(await once(child.stdout, "data")).toEqual(["Hello.\n"]);
  child.kill("SIGTERM");
  expect((await ended).code).toBe(143);
});

test("the log is kept if a request failed", async () => {
  const { launch, mock } = await setUp();
  mock.replies.push(Response.json({ error: { message: "Out of memory" } }, { status: 500 }));
  const file = /the gateway's log is in (.*)/.exec((await launch("claude")).stderr)[1];
  expect(readFileSync(file, "utf8")).toContain('"event":"error"');
});

test.each(NAMES)("--print gives a command that starts %s alike, whatever the model is called", async (name) => {
  const model = "it's $(echo >made) `a`";
  const { launch, env, home } = await setUp(listing(model));
  // The printed command asks this in the gateway's place.
  const { port } = new URL((await listen(async () => Response.json({}))).url);
  const { stdout } = await launch(name, "--print", "--port", port, "--api-key", "secret", "say hi");
  expect(stdout).toMatch(/^toolsift serve --upstream \S+ --port \d+$/m);
  expect(stdout).not.toContain("secret");
  const shell = { cwd: home, env: { ...env, TOOLSIFT_API_KEY: "secret" } };
  const given = JSON.parse((await promisify(exec)(stdout.split("\n\n").at(-1), shell)).stdout);
  expect(given.args.at(-1)).toBe("say hi");
  expect(JSON.stringify(given)).toContain(model);
  expect(given.env.ANTHROPIC_AUTH_TOKEN ?? given.env.TOOLSIFT_API_KEY).toBe("secret");
  expect(readdirSync(home)).toEqual([]);
});

test.each([
  [[], "launch needs an agent: claude, codex, opencode"],
  [["cursor"], 'not "cursor"'],
  [["claude", "-p", "Hi", "--upstream", "x"], "needs --upstream URL before the agent's own arguments"],
])("launch %j is refused", async (args, message) => {
  expect(await run(["launch", ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("an agent that is not installed is named, with its package", async () => {
  const { code, stderr } = await (await setUp({}, { PATH: folder })).launch("codex");
  expect([code, stderr]).toEqual([1, expect.stringContaining("npm install -g @openai/codex")]);
});

test("--print needs no upstream once it is told the model", async () => {
  const { url, server } = await listen();
  server.close();
  const flags = ["--upstream", url, "--model", "qwen3", "--context", "50000"];
  const { code, stdout } = await run(["launch", "codex", "--print", ...flags]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/model="qwen3".*context_window=50000/s)]);
});
