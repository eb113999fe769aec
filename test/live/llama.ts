/** Starts a real llama.cpp server on a tiny model with random weights, and makes it write what a test wants. */
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { afterAll } from "vitest";
import { installed } from "./installed.ts";

/** Resolves to the address that the server prints once its model is loaded. */
function addressOf(server) {
  return new Promise((resolve, reject) => {
    const log = [];
    createInterface({ input: server.stderr }).on("line", (line) => {
      log.push(line);
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    server.on("error", reject);
    server.on("close", () => reject(new Error(`llama-server stopped:\n${log.slice(-20).join("\n")}`)));
  });
}

/**
 * Call it at a test file's top level: the server stops after the file's tests. With `control`, markup such as
 * `<tool_call>` is made of control tokens, which the server strips unless a request preserves them. `model` is a
 * file from `scriptedModel` to run instead, or `null` for a router, whose `flags` name its models.
 */
export async function startLlama({
  control = false,
  model = installed(`models/${control ? "control" : "plain"}.gguf`),
  context = 8192,
  flags = [],
} = {}) {
  const settings = `-c ${context} -t 1 -np 1 --offline --no-ui --no-warmup --host 127.0.0.1 --port 0`.split(" ");
  const server = spawn(
    installed("llama.cpp/bin/llama-server"),
    [...(model ? ["-m", model] : []), ...settings, ...flags],
    {
      stdio: ["ignore", "ignore", "pipe"],
    },
  );
  afterAll(() => server.kill("SIGKILL"));
  const url = await addressOf(server);

  const post = (path, body, signal) =>
    fetch(url + path, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
      signal,
    });

  /** Request fields that make the server write exactly `text`, in the tokenizer's own tokens. */
  async function force(text) {
    const { tokens } = await (
      await post("/tokenize", { content: text, parse_special: true, with_pieces: true })
    ).json();
    // Naming a token that holds part of a character aborts the server, so each run of those goes as a literal.
    const parts = [];
    for (const { id, piece } of tokens) {
      if (!Array.isArray(piece)) parts.push(`<[${id}]>`);
      else if (Array.isArray(parts.at(-1))) parts.at(-1).push(...piece);
      else parts.push(piece);
    }
    const rule = parts.map((part) => (Array.isArray(part) ? JSON.stringify(Buffer.from(part).toString()) : part));
    return { grammar: `root ::= ${rule.join(" ") || '""'}`, temperature: 0 };
  }

  return { url, post, force };
}
