/** Splits the command line of `toolsift launch` between the gateway and the agent. */
import { usageError } from "../errors.js";
import { serveOptions } from "../serve/flags.js";
import { AGENTS, type Agent } from "./agents.js";

export interface LaunchArguments {
  program: string;
  agent: Agent;
  prints: boolean;
  /** As `toolsift serve` takes them, one flag with its value in each list. */
  gatewayFlags: string[][];
  agentArgs: string[];
}

const OPTIONS: Readonly<Record<string, { type: string }>> = serveOptions;

/** Agents have a `--print` and a `--model` too, so ours end at `--`, or at the first argument that is not ours. */
export function readLaunchArguments(args: readonly string[]): LaunchArguments | "help" {
  const rest = [...args];
  const gatewayFlags: string[][] = [];
  let program: string | undefined;
  let prints = false;
  for (let arg = rest[0]; arg !== undefined; arg = rest[0]) {
    if (arg === "--help" || arg === "-h") return "help";
    const [, name = "", value] = /^--(?:no-)?([a-z-]+)(=|$)/.exec(arg) ?? [];
    if (Object.hasOwn(OPTIONS, name))
      gatewayFlags.push(rest.splice(0, OPTIONS[name]?.type === "string" && !value ? 2 : 1));
    else if (arg === "--print") prints = rest.shift() !== undefined;
    else if (program === undefined) program = rest.shift();
    else break;
  }
  const names = [...AGENTS.keys()].join(", ");
  if (program === undefined) throw usageError(`launch needs an agent: ${names}`);
  const agent = AGENTS.get(program);
  if (!agent) throw usageError(`launch takes ${names}, not "${program}"`);
  if (!gatewayFlags.some(isFlag("upstream")))
    throw usageError("launch needs --upstream URL before the agent's own arguments, such as http://127.0.0.1:11434");
  return { program, agent, prints, gatewayFlags, agentArgs: rest[0] === "--" ? rest.slice(1) : rest };
}

export const isFlag =
  (name: string) =>
  ([flag = ""]: readonly string[]): boolean =>
    flag.split("=")[0] === `--${name}`;
