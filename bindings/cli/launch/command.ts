/** `toolsift launch`: runs the gateway for as long as a coding agent does. */
import { appendFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CommandError, usageError } from "../errors.js";
import { readServeFlags, type ServeFlags } from "../serve/flags.js";
import { blameFlag, type Serving, startServing } from "../serve/start.js";
import { print, report } from "../terminal.js";
import type { Target } from "./agents.js";
import { isFlag, type LaunchArguments, readLaunchArguments } from "./arguments.js";
import { splitSettings, withOneSettings } from "./claude-settings.js";
import { codexCatalogue } from "./codex-catalogue.js";
import { launchHelp } from "./help.js";
import { commandsFor, KEY_VARIABLE } from "./print.js";
import { runAgent } from "./run.js";

/** Agents want a key even where none is checked. */
const NO_KEY = "unused";

/** An agent's instructions and tools alone take 10,000 to 20,000 tokens. */
const SMALL_CONTEXT = 32_768;

/** In a line of the log. Agents probe for routes of their own service, and do without them. */
const FAILURE = /"event":"(error|refusal)"(?!,"route":"unknown")/;

export async function launch(args: string[]): Promise<void> {
  const given = readLaunchArguments(args);
  if (given === "help") return print(launchHelp);
  const flags = await readServeFlags(given.gatewayFlags.flat()).catch(blameFlag);
  if (flags === "help") return print(launchHelp);
  if (given.prints) return printSettings(given, flags);

  // The agent has the terminal, so the gateway's log goes to a file. It is kept only if it is worth reading.
  const folder = await mkdtemp(join(tmpdir(), "toolsift-"));
  const log = join(folder, "gateway.log");
  const agentFiles = await mkdtemp(join(folder, "agent-"));
  let keepsLog = false;
  const write = (line: string) => {
    keepsLog ||= flags.logPrompts || FAILURE.test(line);
    try {
      appendFileSync(log, line);
    } catch {
      // A full disk must not end the session.
    }
  };
  let serving: Serving | undefined;
  try {
    serving = await startServing(given.gatewayFlags.some(isFlag("port")) ? flags : { ...flags, port: 0 }, write);
    const target = { ...modelOf(serving, flags), url: serving.url, key: flags.options.apiKey ?? NO_KEY };
    const { env, args } = given.agent.settings(target, process.env);
    if (given.program === "codex") args.push(...(await codexCatalogue(target, agentFiles)));
    args.push(...given.agentArgs);
    const all = given.program === "claude" ? await withOneSettings(args, agentFiles) : args;
    process.exitCode = await runAgent(given.program, given.agent, { env, args: all });
  } finally {
    await serving?.close();
    if (keepsLog) report(`the gateway's log is in ${log}`);
    await rm(keepsLog ? agentFiles : folder, { recursive: true, force: true });
  }
}

async function printSettings(given: LaunchArguments, flags: ServeFlags): Promise<void> {
  if (given.program === "claude" && splitSettings(given.agentArgs).values.length > 0)
    throw usageError("Claude Code reads only one --settings; leave yours out, and add to the one that --print shows");
  const serving = await startServing({ ...flags, host: "127.0.0.1", port: 0 }, () => {});
  await serving.close();
  const host = /^(0\.0\.0\.0|::)$/.test(flags.host) ? "127.0.0.1" : flags.host;
  const url = `http://${host.includes(":") ? `[${host}]` : host}:${flags.port}`;
  const key = flags.options.apiKey === undefined ? NO_KEY : KEY_VARIABLE;
  await print(commandsFor(given, given.agent.settings({ ...modelOf(serving, flags, true), url, key }, {})));
}

/** The one model that the agent will use. It says so when the agent cannot be told of a context that is large enough. */
function modelOf({ models }: Serving, { options }: ServeFlags, prints = false): Omit<Target, "url" | "key"> {
  const [first, ...others] = models;
  if (!first && options.server !== "chat" && !(prints && options.model !== undefined))
    throw new CommandError("the upstream has listed no model; start it, or wait until it has loaded one");
  const model = first?.name ?? options.model;
  if (model === undefined || others.length > 0) {
    const names = models.slice(0, 20).map(({ name }) => name);
    throw usageError(`choose a model with --model${first ? `: ${names.join(", ")}` : ""}`);
  }
  const contextLength = first?.contextLength ?? options.context;
  if (contextLength === undefined)
    report(`the context of ${model} is unknown, so a full one may end the session; give it as --context`);
  else if (contextLength < SMALL_CONTEXT)
    report(`${model} has a context of ${contextLength} tokens, and an agent needs ${SMALL_CONTEXT} or more`);
  return { model, contextLength, seesImages: first?.seesImages };
}
