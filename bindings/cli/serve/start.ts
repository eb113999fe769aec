/** Starts the gateway on a socket, for `toolsift serve` and `toolsift launch`. */
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getSystemErrorMap } from "node:util";
import type { Services } from "../../gateway/exchange.js";
import { createServices } from "../../gateway/handler.js";
import { UpstreamError } from "../../reply/upstream/records.js";
import { Refusal, ToolsiftError } from "../../shared/errors.js";
import { fileError, usageError } from "../errors.js";
import { report } from "../terminal.js";
import type { ServeFlags } from "./flags.js";
import { logHooks } from "./log.js";
import { createGatewayServer, isLoopback } from "./server.js";

export interface ServedModel {
  name: string;
  /** In tokens, as the gateway will run it. */
  contextLength?: number | undefined;
  seesImages?: boolean | undefined;
}

export interface Serving {
  url: string;
  /** What was found, for the operator. */
  summary: string;
  /** Only the chosen one under `--model`. Empty if the upstream has yet to answer. */
  models: ServedModel[];
  /** Takes no more connections, and resolves once open replies have ended or `milliseconds` have passed. */
  close(milliseconds?: number): Promise<void>;
}

/** `write` is given each line of the log. */
export async function startServing(flags: ServeFlags, write: (line: string) => void): Promise<Serving> {
  const services = await logHooks(flags, write)
    .then((hooks) => createServices({ ...flags.options, ...hooks }))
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

/** Asks now what the first request would, so that a wrong set-up fails at the start. A server may still be loading. */
async function describeUpstream({ discovery, settings }: Services): Promise<Pick<Serving, "summary" | "models">> {
  if (settings.server === "chat") return { summary: "a chat upstream", models: [] };
  try {
    const { server, models } = await discovery.catalogue();
    if (settings.model === undefined && models.length > 1)
      return {
        summary: `${models.length} models from ${server?.name}`,
        models: models.map(({ id }) => ({ name: id })),
      };
    const { name = "the model", format, contextLength } = await discovery.model(undefined);
    const summary = `${name.replace(/\p{Cc}/gu, "")} (format ${format.name ?? "from its template"}) from ${server?.name}`;
    return { summary, models: [{ name, contextLength }] };
  } catch (error) {
    if (error instanceof Refusal) throw usageError(error.message);
    if (!(error instanceof UpstreamError)) throw error;
    report(`${settings.upstream?.origin}: ${error.message} It will be asked again at each request.`);
    return { summary: "an upstream that has yet to answer", models: [] };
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
