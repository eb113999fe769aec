/** Runs an agent in this terminal, as if the user had started it. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { CommandError } from "../errors.js";
import type { Agent, Settings } from "./agents.js";

const SIGNALS = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"] as const;

/** Resolves to the exit code that a shell would give. */
export async function runAgent(program: string, { title, install }: Agent, { env, args }: Settings): Promise<number> {
  // The upstream's key is the gateway's alone, and the commands that the model runs inherit this environment.
  const { TOOLSIFT_UPSTREAM_KEY: _, ...inherited } = process.env;
  const child = spawn(program, args, { stdio: "inherit", env: { ...inherited, ...pastProxy(inherited), ...env } });
  // The gateway must outlive a Ctrl-C that only interrupts a turn. A terminal sends that to the agent itself.
  const pass = (signal: NodeJS.Signals) => {
    if (!process.stdin.isTTY || signal === "SIGTERM" || signal === "SIGHUP") child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, pass);
  try {
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== "ENOENT") throw new CommandError(`cannot run ${program}: ${message}`);
    // npm installs a .cmd file there, which only a shell can start.
    if (process.platform === "win32")
      throw new CommandError(`${program}.exe is not on the PATH; --print shows how to start ${title} by hand`);
    throw new CommandError(`${program} is not on the PATH; install ${title} with: npm install -g ${install}`);
  } finally {
    for (const signal of SIGNALS) process.off(signal, pass);
  }
}

/** Agents send even a request for loopback through a proxy that the environment names. */
function pastProxy(env: NodeJS.ProcessEnv): Record<string, string> {
  const direct = env.no_proxy ?? env.NO_PROXY;
  if (direct === "*" || !Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) return {};
  const hosts = direct ? `${direct},127.0.0.1` : "127.0.0.1";
  return { no_proxy: hosts, NO_PROXY: hosts };
}
