/** `toolsift serve`: runs the gateway until it is told to stop. */
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getSystemErrorMap } from "node:util";
import type { Services } from "../../gateway/exchange.js";
import { createServices } from "../../gateway/handler.js";
import { UpstreamError } from "../../reply/upstream/records.js";
import { Refusal, ToolsiftError } from "../../shared/errors.js";
import { fileError, usageError } from "../errors.js";
import { print, report } from "../terminal.js";
import { readServeFlags, type ServeFlags } from "./flags.js";
import { serveHelp } from "./help.js";
import { logHooks } from "./log.js";
import { createGatewayServer, isLoopback } from "./server.js";

export async function serve(args: string[]): Promise<void> {
  const flags = await readServeFlags(args).catch(blameFlag);
  if (flags === "help") return print(serveHelp);
  const services = await logHooks(flags)
    .then((hooks) => createServices({ ...flags.options, ...hooks }))
    .catch(blameFlag);
  const model = await describeUpstream(services);
  const { server, drain } = createGatewayServer(services);
  const { address, family, port } = await listen(server, flags);
  if (!isLoopback(address) && services.settings.apiKey === undefined)
    report("there is no key, so anyone who can reach this address can use the model; set TOOLSIFT_API_KEY");

  let isDraining = false;
  const stop = () => {
    if (isDraining) process.exit(1);
    isDraining = true;
    report(`stopping: open replies have ${flags.drainSeconds} s to end, and a second signal ends them now`);
    drain(flags.drainSeconds * 1000);
  };
  process.on("SIGTERM", stop).on("SIGINT", stop);
  await print(`Serving ${model} at http://${family === "IPv6" ? `[${address}]` : address}:${port}\n`);
  await once(server, "close");
}

function blameFlag(error: unknown): never {
  if (!(error instanceof ToolsiftError)) throw error;
  if (error.code === "invalid-template") throw fileError("--chat-template", error.message);
  throw usageError(error.message.replace("formatNames", "toolsift --list"));
}

/** Asks now what the first request would, so that a wrong set-up fails at the start. A server may still be loading. */
async function describeUpstream({ discovery, settings }: Services): Promise<string> {
  if (settings.server === "chat") return "a chat upstream";
  try {
    const { server, models } = await discovery.catalogue();
    if (settings.model === undefined && models.length > 1) return `${models.length} models from ${server?.name}`;
    const { name = "the model", format } = await discovery.model(undefined);
    return `${name.replace(/\p{Cc}/gu, "")} (format ${format.name ?? "from its template"}) from ${server?.name}`;
  } catch (error) {
    if (error instanceof Refusal) throw usageError(error.message);
    if (!(error instanceof UpstreamError)) throw error;
    report(`${settings.upstream?.origin}: ${error.message} It will be asked again at each request.`);
    return "an upstream that has yet to answer";
  }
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
