/** Runs an agent through `toolsift launch`, in an empty home and environment, on a model with hand-set weights. */
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect } from "vitest";
import { folder } from "../../test/cli/command.ts";
import { hermesCall } from "../../test/gateway/clients.ts";
import { listen } from "../../test/gateway/command.ts";
import { scriptedModel } from "../../test/live/scripted-model.ts";
import { PROGRAMS } from "./programs.ts";

if (Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("Agents run only where the network has nothing but loopback. Use scripts/agents/run.sh.");

export const ANSWER = "All is done.";

/** A model that makes `calls`, one a turn, and then answers. Each turn's text holds the cue of the next. */
export function modelThatCalls(calls, { last = ANSWER, cues = {}, context }) {
  const cue = (step) => (step === 0 ? "" : `@${step}@`);
  const turns = calls.map((call, step) => [cue(step), `Next is ${cue(step + 1)}.\n${hermesCall(...call)}`]);
  return scriptedModel({ say: { ...Object.fromEntries(turns), [cue(calls.length)]: last, ...cues }, context });
}

/** `upstream` is the flags that name the server. `files` go into the working folder. */
export async function launch(name, upstream, files = {}) {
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

  const args = [resolve("dist/cli.js"), "launch", name, ...upstream, "--log-prompts", ...program.args];
  const path = `${home}/bin:/usr/bin:/bin`;
  const env = { HOME: home, TMPDIR: dirname(inHome("tmp/_")), PATH: path, TOOLSIFT_API_KEY: "dummy", ...program.env };
  const { error, stdout, stderr } = await new Promise((done) =>
    execFile(process.execPath, args, { cwd: join(home, "work"), env, timeout: 800_000 }, (error, stdout, stderr) =>
      done({ error, stdout, stderr }),
    ).stdin.end(),
  );
  const logFile = /the gateway's log is in (.*)/.exec(stderr)?.[1];
  const lines = logFile ? readFileSync(logFile, "utf8").trimEnd().split("\n") : [];
  const log = lines.map((line) => JSON.parse(line));
  if (process.env.KEEP) writeFileSync(`${process.env.KEEP}/${name}.log`, `${stdout}\n${stderr}\n${lines.join("\n")}`);

  expect({ code: error?.code ?? error?.signal ?? 0, stdout }, stderr.slice(-2000)).toEqual({
    code: 0,
    stdout: expect.stringContaining(ANSWER),
  });
  expect(strays).toEqual([]);
  for (const [path, content] of own) expect(readFileSync(inHome(path), "utf8")).toBe(content);
  // A request with no tools asks for a title.
  const prompts = log.flatMap(({ prompt }) => (prompt?.includes("<tools>") ? prompt : []));
  return {
    log,
    prompts,
    results: [...prompts.at(-1).matchAll(/<tool_response>\n(.*?)\n<\/tool_response>/gs)].map(([, text]) => text),
    warnings: log.flatMap(({ event, code }) => (event === "warning" ? code : [])),
    read: (path) => readFileSync(inHome(`work/${path}`), "utf8"),
  };
}
