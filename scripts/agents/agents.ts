// Real coding agents, through `toolsift launch`, on a real llama.cpp and a real Ollama. run.sh starts this.
import { describe, expect, test } from "vitest";
import { startLlama } from "../../test/live/llama.ts";
import { GO_TEMPLATE, startOllama } from "../../test/live/ollama.ts";
import { PROGRAMS } from "./programs.ts";
import { ANSWER, launch, modelThatCalls } from "./session.ts";

const context = 65_536;

const SERVERS = {
  "llama.cpp": (file) => startLlama({ model: file, context }),
  Ollama: (file) => startOllama({ qwen3: { file, ...GO_TEMPLATE } }),
};

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

const holding = (...texts) => texts.map((text) => expect.stringContaining(text));

describe.each(Object.keys(SERVERS))("on %s", (server) => {
  describe.each(Object.keys(PROGRAMS))("%s", (name) => {
    const { read, view, write, lookup, compacting } = PROGRAMS[name];
    async function run(calls, files, script = {}) {
      const { url } = await SERVERS[server](modelThatCalls(calls, { ...script, context }));
      return launch(name, ["--upstream", url], files);
    }

    test("reads, opens an image, writes and calls an MCP tool", async () => {
      const calls = [read("a.txt"), view("a.png"), write("b.txt", 'Say "hi".\n'), ...lookup("10115")];
      const session = await run(calls, { "a.txt": "The word is marmalade.\n", "a.png": PNG });
      expect(session.results).toEqual(expect.arrayContaining(holding("marmalade", "The string 10115 is Berlin")));
      expect(session.read("b.txt")).toBe('Say "hi".\n');
      expect(session.prompts.at(-1)).toContain("you cannot see it");
      expect(session.log.filter(({ event }) => /error|refusal/.test(event))).toEqual([]);

      // Each prompt starts with the whole of the one before it, so a prefix cache would hit.
      const { prompts } = session;
      expect(prompts).toHaveLength(calls.length + 1);
      for (const [index, prompt] of prompts.slice(1).entries())
        expect(prompt.slice(0, prompts[index].length)).toBe(prompts[index]);
    });

    test("fills the context, compacts, and goes on", async () => {
      const names = Array.from({ length: 12 }, (_, index) => `${index}.txt`);
      const text = "In the end there was one more line of the same kind for the model to read.\n".repeat(300);
      const cues = { [compacting]: "So far I have read files, @summed@.", "@summed@": ANSWER };
      const files = Object.fromEntries(names.map((file) => [file, text]));
      const { prompts } = await run(names.map(read), files, { last: "The context never filled.", cues });
      expect(prompts.at(-1)).toContain("So far I have read files");
    });
  });
});
