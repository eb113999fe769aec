/** Starts the gateway on a socket, for `toolsift serve` and `toolsift launch`. */
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getSystemErrorMap } from "node:util";
import { createServices } from "../../gateway/services.js";
import { ToolsiftError } from "../../shared/errors.js";
import { fileError, usageError } from "../errors.js";
import { report } from "../terminal.js";
import type { ServeFlags } from "./flags.js";
import { describeUpstream, type Found } from "./found.js";
import { logHooks } from "./log.js";
import { storeInFile } from "./prompt-file.js";
import { createGatewayServer, isLoopback } from "./server.js";

export interface Serving extends Found {
  url: string;
  /** Takes no more connections, and resolves once open replies have ended or `milliseconds` have passed. */
  close(milliseconds?: number): Promise<void>;
}

/** `write` is given each line of the log. */
export async function startServing(flags: ServeFlags, write: (line: string) => void): Promise<Serving> {
  const services = await logHooks(flags, write)
    .then((hooks) => createServices({ ...flags.options, ...hooks }, storeInFile()))
    .catch(blameFlag);
  const found = await describeUpstream(services);
  const { server, drain } = createGatewayServer(services);
  const { address, family, port } = await listen(server, flags);
  if (!isLoopback(address) && services.settings.apiKey === undefined)
    report("there is no key, so anyone who can reach this address can use the model; set TOOLSIFT_API_KEY");
  return {
    ...found,
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${port}`,
    async close(milliseconds = 0) {
      drain(milliseconds);
      await once(server, "close");
    },
  };
}

export function blameFlag(error: unknown): never {
  if (!(error instanceof ToolsiftError)) throw error;
  if (error.code === "invalid-template") throw fileError("--chat-template", error.message);
  throw usageError(error.message.replace("formatNames", "toolsift --list"));
}

async function listen(server: Server, { host, port }: ServeFlags): Promise<AddressInfo> {
  try {
    await once(server.listen({ host, port, backlog: 4096 }), "listening");
    return server.address() as AddressInfo;
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    const cause = getSystemErrorMap().get(errno)?.[1] ?? message;
    throw fileError(`cannot listen on ${host}:${port}`, `${cause}; try another --port or --host`);
  }
}
