// Real coding agents, through `toolsift launch`, on a real llama.cpp and a real Ollama. run.sh starts this.
import { describe, expect, test } from "vitest";
import { imageMessage } from "../../test/live/image.ts";
import { startLlama } from "../../test/live/llama.ts";
import { GO_TEMPLATE, startOllama } from "../../test/live/ollama.ts";
import { projectorOf } from "../../test/live/scripted-model.ts";
import { PROGRAMS } from "./programs.ts";
import { ANSWER, modelThatCalls, runSession } from "./session.ts";

const SERVERS = {
  "llama.cpp": (file, projector, context) =>
    startLlama({ model: file, context, flags: projector && ["--mmproj", projector] }),
  Ollama: (file, projector) => startOllama({ qwen3: { file, projector, ...GO_TEMPLATE } }),
};

const PNG = Buffer.from(imageMessage("anthropic").content[0].source.data, "base64");
const PDF = "%PDF-1.1\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n";

const files = { "a.txt": "The word is marmalade.\n", "a.png": PNG, "a.pdf": PDF };
const holding = (...texts) => expect.arrayContaining(texts.map((text) => expect.stringContaining(text)));

async function run(server, name, calls, { script, context = 65_536, ...session } = {}) {
  const file = modelThatCalls(calls, { ...script, context });
  const { url } = await SERVERS[server](file, script?.sees && projectorOf(file), context);
  return runSession(name, url, { files, ...session });
}

/** The model opens an image, and reads files of about 6,000 tokens until it is asked for a summary. */
async function fillContext(server, name, options) {
  const { view, read, compacting } = PROGRAMS[name];
  const names = Array.from({ length: 12 }, (_, index) => `${index}.txt`);
  const text = "In the end there was one more line of the same kind for the model to read.\n".repeat(300);
  const cues = { [compacting]: "<summary>So far I have read files, @summed@.</summary>", "@summed@": ANSWER };
  const session = await run(server, name, [view("a.png"), ...names.map(read)], {
    files: { ...files, ...Object.fromEntries(names.map((file) => [file, text])) },
    script: { last: "The context never filled.", cues },
    ...options,
  });
  expect(session.prompts.at(-1)).toContain("So far I have read files");
  return session;
}

describe.each(Object.keys(SERVERS))("on %s", (server) => {
  describe.each(Object.keys(PROGRAMS))("%s", (name) => {
    const { read, view, write, lookup } = PROGRAMS[name];

    test("reads, opens an image and a PDF, writes, and calls an MCP tool", async () => {
      const calls = [read("a.txt"), view("a.png"), read("a.pdf"), write("b.txt", 'Say "hi".\n'), lookup("10115")];
      const { results, prompts, failures, ...session } = await run(server, name, calls);
      expect(results).toEqual(holding("marmalade", "The string 10115 is Berlin"));
      expect(session.read("b.txt")).toBe('Say "hi".\n');
      // OpenCode is told that the model cannot see, and writes a note of its own.
      expect(prompts[2].slice(prompts[1].length)).toMatch(/you cannot see it|does not support image/);
      expect(failures).toEqual([]);

      // Each prompt starts with the whole of the one before it, so a prefix cache would hit.
      expect(prompts).toHaveLength(calls.length + 1);
      for (const [index, prompt] of prompts.slice(1).entries())
        expect(prompt.slice(0, prompts[index].length)).toBe(prompts[index]);
    });

    test("shows an image to a model that can see", async () => {
      const script = { last: "I saw nothing.", cues: { "@seen@": ANSWER }, sees: "@seen@", architecture: "llama" };
      expect(await run(server, name, [view("a.png")], { script })).toMatchObject({ warnings: [], failures: [] });
    });

    test("fills the context after an image, compacts, and goes on", async () => {
      expect((await fillContext(server, name)).failures).toEqual([]);
    });
  });

  test("claude, told of too large a context, compacts when the server refuses its prompt", async () => {
    const args = ["--settings", JSON.stringify({ env: { CLAUDE_CODE_MAX_CONTEXT_TOKENS: "200000" } })];
    const { failures } = await fillContext(server, "claude", { context: 32_768, args });
    expect(JSON.stringify(failures)).toContain("context_length_exceeded");
  });
});

describe("in a context of 32,768", () => {
  test.each(Object.keys(PROGRAMS))("%s takes five turns with no compaction, the last of 300 tokens", async (name) => {
    const calls = ["a.txt", "a.pdf", "a.png", "none.txt"].map(PROGRAMS[name].read);
    const last = Array.from({ length: 300 }, (_, index) => `Word ${index + 100_000} `).join("") + ANSWER;
    const { prompts } = await run("llama.cpp", name, calls, { context: 32_768, script: { last } });
    expect(prompts).toHaveLength(calls.length + 1);
  });
});

describe("with the commands of --print", () => {
  test.each(["claude", "opencode"])("%s reads a file", async (name) => {
    const { results } = await run("llama.cpp", name, [PROGRAMS[name].read("a.txt")], { printed: true });
    expect(results).toEqual(holding("marmalade"));
  });

  // Under a name that it knows, Codex offers apply_patch, and keeps its MCP tools behind a search.
  test("codex applies a patch, and finds and calls an MCP tool", async () => {
    const { write, lookup } = PROGRAMS.codex;
    const calls = [write("b.txt", "Hi.\n"), ["tool_search", { query: "city" }], lookup("10115")];
    const { results, read } = await run("llama.cpp", "codex", calls, { printed: true, args: ["--model", "gpt-5.5"] });
    expect(results).toEqual(holding("Finds a city.", "The string 10115 is Berlin"));
    expect(read("b.txt")).toBe("Hi.\n");
  });
});
