/** `--print`: the two commands that do by hand what `launch` does, for a POSIX shell. */
import { escapeLine } from "../parse/escapes.js";
import type { Settings } from "./agents.js";
import { isFlag, type LaunchArguments } from "./arguments.js";

/** Stands for the gateway's key, which is never printed. */
export const KEY_VARIABLE = '"$TOOLSIFT_API_KEY"';

/** A model's name comes from the server, so it must stay one word, and do nothing to the terminal. */
function quoted(word: string): string {
  if (word === KEY_VARIABLE || /^[\w@%+=:,./-]+$/.test(word)) return word;
  return `'${escapeLine(word).replaceAll("'", `'\\''`)}'`;
}

const KEYS = { "api-key": "TOOLSIFT_API_KEY", "upstream-key": "TOOLSIFT_UPSTREAM_KEY" };

export function commandsFor(
  { program, agent, gatewayFlags, agentArgs }: LaunchArguments,
  { env, args }: Settings,
): string {
  const keys = Object.entries(KEYS).filter(([flag]) => gatewayFlags.some(isFlag(flag)));
  const shown = gatewayFlags.filter((each) => !keys.some(([flag]) => isFlag(flag)(each)));
  // An agent's settings come as a flag and its value, which share a line.
  const pairs = args.flatMap((arg, index) => (index % 2 === 0 ? [[arg, ...args.slice(index + 1, index + 2)]] : []));
  const command = [
    ...Object.entries(env).map(([name, value]) => `${name}=${quoted(value)}`),
    ...[[program], ...pairs, agentArgs].map((words) => words.map(quoted).join(" ")),
  ];
  return [
    ...keys.map(([flag, variable]) => `# Export ${variable}, with the value of --${flag}.`),
    "# Start the gateway:",
    ["toolsift", "serve", ...shown.flat()].map(quoted).join(" "),
    "",
    `# Then start ${agent.title}, in another terminal:`,
    ...(program === "codex"
      ? ["# (launch also writes a temporary model catalogue, which gives Codex apply_patch.)"]
      : []),
    `${command.filter(Boolean).join(" \\\n  ")}\n`,
  ].join("\n");
}
