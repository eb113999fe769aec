/** Starts a real Ollama, with an empty home and environment, in a network namespace that has only loopback. */
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { afterAll, vi } from "vitest";
import { installed } from "./installed.ts";

/** Ollama's two ways to write a prompt, as fields of a model. The first's calls are `hermes`, the second's `qwen3_coder`. */
export const GO_TEMPLATE = { template: readFileSync("test/live/ollama-qwen.tmpl", "utf8") };
export const RENDERER = { renderer: "qwen3-coder", parser: "qwen3-coder" };

/**
 * Call it at a test file's top level: Ollama stops after the file's tests. `models` maps each name to a `file` from
 * `scriptedModel`, any `projector`, and further fields of `/api/create`: `{ qwen3: { file, ...GO_TEMPLATE } }`.
 */
export async function startOllama(models, env = {}) {
  const home = mkdtempSync(join(tmpdir(), "toolsift-ollama-"));
  const socket = join(home, "socket");
  // In a PID namespace of their own, Ollama's runners end with it.
  const isolation = ["--net", "--pid", "--fork", "--kill-child", ...(process.getuid() ? ["--map-root-user"] : [])];
  const program = [process.execPath, "test/live/ollama-sandbox.mjs", installed("ollama/bin/ollama"), socket];
  const sandbox = spawn("unshare", [...isolation, ...program], {
    env: { HOME: home, PATH: "/usr/sbin:/usr/bin:/sbin:/bin", ...env },
  });
  let log = "";
  for (const output of [sandbox.stdout, sandbox.stderr]) output.on("data", (text) => (log += text));
  const ended = once(sandbox, "close");
  const door = createServer((client) => pipeline(client, connect(socket), client, () => {}));
  afterAll(async () => {
    door.close();
    sandbox.stdin.end();
    await ended;
    rmSync(home, { recursive: true });
  });
  await once(door.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${door.address().port}`;
  await Promise.race([
    vi.waitUntil(() => log.includes("Listening on"), { timeout: 60_000 }),
    ended.then(() => Promise.reject(new Error(`Ollama stopped:\n${log.slice(-2000)}`))),
  ]);

  const post = (path, body) => fetch(url + path, { method: "POST", body: JSON.stringify(body) });
  async function upload(file) {
    const bytes = readFileSync(file);
    const digest = `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
    const blob = `${url}/api/blobs/${digest}`;
    // Ollama breaks the connection that uploads a file which it has.
    if (!(await fetch(blob, { method: "HEAD" })).ok) await fetch(blob, { method: "POST", body: bytes });
    return digest;
  }
  async function create(model, { file, projector, ...fields }) {
    const files = { "model.gguf": await upload(file), ...(projector && { "projector.gguf": await upload(projector) }) };
    const parameters = { num_thread: 1, ...fields.parameters };
    const reply = await post("/api/create", {
      model,
      files,
      ...fields,
      parameters,
      stream: false,
    });
    if (!reply.ok) throw new Error(`Ollama could not create ${model}: ${await reply.text()}`);
  }
  for (const [name, model] of Object.entries(models)) await create(name, model);

  /** How many times a model has been loaded. */
  const loads = () => log.match(/runner started in/g)?.length ?? 0;
  return { url, post, create, loads, log: () => log };
}
