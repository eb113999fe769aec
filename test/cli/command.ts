/** Runs the built command, on files in a scratch folder. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, expect } from "vitest";

const command = resolve("dist/cli.js");
export const folder = mkdtempSync(join(tmpdir(), "toolsift-cli-"));
afterAll(() => rmSync(folder, { recursive: true }));

let files = 0;
export function save(content, extension = "json") {
  const path = join(folder, `${files++}.${extension}`);
  writeFileSync(path, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return path;
}

export function start(args, env = {}) {
  const child = spawn(process.execPath, [command, ...args], { env });
  // The command may refuse its flags and exit before it reads.
  child.stdin.on("error", () => {});
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      printed[name] += text;
    });
  }
  return { child, printed, ended: once(child, "close").then(([code]) => ({ ...printed, code })) };
}

export function run(args, input: string | Buffer = "", env = {}) {
  const { child, ended } = start(args, env);
  child.stdin.end(input);
  return ended;
}

export async function parsed(args, input?) {
  const { stdout, stderr, code } = await run([...args, "--json"], input);
  expect({ stderr, code }).toEqual({ stderr: "", code: 0 });
  return JSON.parse(stdout);
}

export async function events(args, input) {
  const { stdout } = await run([...args, "--events"], input);
  return stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export const hermes = ["--format", "hermes"];
export const call = (args = '{"n":1}', name = "f") => `<tool_call>{"name":"${name}","arguments":${args}}</tool_call>`;
export const cut = '<tool_call>{"name":"f","arguments":{"n":"ab';
export const schema = { type: "object", properties: { n: { type: "integer" }, zip: { type: "string" } } };
export const tool = { type: "function", function: { name: "f", parameters: schema } };
