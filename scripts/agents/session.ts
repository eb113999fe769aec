/** Runs an agent through `toolsift launch`, in an empty home and environment, on a model with hand-set weights. */
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect } from "vitest";
import { folder } from "../../test/cli/command.ts";
import { hermesCall } from "../../test/gateway/clients.ts";
import { listen, serve } from "../../test/gateway/command.ts";
import { scriptedModel } from "../../test/live/scripted-model.ts";
import { PROGRAMS } from "./programs.ts";

if (Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("Agents run only where the network has nothing but loopback. Use scripts/agents/run.sh.");

export const ANSWER = "All is done.";

/** A model that makes `calls`, one a turn, and then answers. Each turn's text holds the cue of the next. */
export function modelThatCalls(calls, { last = ANSWER, cues = {}, ...model }) {
  const cue = (step) => (step === 0 ? "" : `@${step}@`);
  const turns = calls.map((call, step) => [cue(step), `Next is ${cue(step + 1)}.\n${hermesCall(...call)}`]);
  return scriptedModel({ say: { ...Object.fromEntries(turns), [cue(calls.length)]: last, ...cues }, ...model });
}

const COMMAND = resolve("dist/cli.js");

function run(program, args, options) {
  return new Promise((done) => {
    const ended = (error, stdout, stderr) => done({ code: error?.code ?? error?.signal ?? 0, stdout, stderr });
    execFile(program, args, { ...options, timeout: 800_000 }, ended).stdin.end();
  });
}

async function throughLaunch(name, upstream, args, options) {
  const flags = ["--upstream", upstream, "--log-prompts"];
  const ended = await run(process.execPath, [COMMAND, "launch", name, ...flags, ...args], options);
  const file = /the gateway's log is in (.*)/.exec(ended.stderr)?.[1];
  const lines = file ? readFileSync(file, "utf8").trimEnd().split("\n") : [];
  return { ...ended, log: lines.map((line) => JSON.parse(line)) };
}

/** Runs the two commands that `--print` shows. */
async function byHand(name, upstream, args, options) {
  const gateway = await serve(upstream, ["--log-prompts"]);
  const flags = ["--upstream", upstream, "--port", new URL(gateway.baseURL).port, "--print"];
  const { stdout } = await run(process.execPath, [COMMAND, "launch", name, ...flags, ...args], options);
  return { ...(await run("/bin/sh", ["-c", stdout.split("\n\n").at(-1)], options)), log: gateway.log() };
}

/** `files` go into the working folder. `args` go to the agent. With `printed`, it is started by hand. */
export async function runSession(name, upstream, { files = {}, args = [], printed = false }) {
  const program = PROGRAMS[name];
  const home = mkdtempSync(join(folder, "home-"));
  const inHome = (path) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    return join(home, path);
  };
  const strays = [];
  const elsewhere = await listen(async (url) => new Response(String(strays.push(url)), { status: 400 }));
  const own = Object.entries(program.files(elsewhere.url));
  for (const [path, content] of own) writeFileSync(inHome(path), content);
  for (const [path, content] of Object.entries(files)) writeFileSync(inHome(`work/${path}`), content);
  symlinkSync(join(process.env.TOOLSIFT_AGENTS, "node_modules", program.path), inHome(`bin/${name}`));

  const path = `${home}/bin:/usr/bin:/bin`;
  const env = {
    HOME: home,
    TMPDIR: dirname(inHome("tmp/_")),
    PATH: path,
    TOOLSIFT_API_KEY: "dummy",
    ...program.env,
  };
  const options = { cwd: dirname(inHome("work/_")), env };
  const { code, stdout, stderr, log } = await (printed ? byHand : throughLaunch)(
    name,
    upstream,
    [...program.args, ...args],
    options,
  );

  expect({ code, stdout }, stderr.slice(-2000)).toEqual({ code: 0, stdout: expect.stringContaining(ANSWER) });
  expect(strays).toEqual([]);
  for (const [path, content] of own) expect(readFileSync(inHome(path), "utf8")).toBe(content);
  // A request with no tools asks for a title.
  const prompts = log.flatMap(({ prompt }) => (prompt?.includes("<tools>") ? prompt.trimEnd() : []));
  return {
    prompts,
    results: [...prompts.at(-1).matchAll(/<tool_response>\n(.*?)\n<\/tool_response>/gs)].map(([, text]) => text),
    warnings: log.flatMap(({ warnings = [] }) => warnings),
    failures: log.filter(({ event }) => event === "error" || event === "refusal"),
    read: (path) => readFileSync(inHome(`work/${path}`), "utf8"),
  };
}
