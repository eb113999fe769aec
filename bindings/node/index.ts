/** `toolsift/node`: `respond` between two of node:http's objects, with no web streams. */
import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import { Conversion } from "../http/conversion.js";
import { keepAliveOf, type RespondOptions } from "../http/options.js";
import { arrivalOf, refusedOptions } from "../http/start.js";
import { describe, ToolsiftError } from "../shared/errors.js";
import { checkMessage, isRefusal, Pipe } from "./pipe.js";

export type { RespondOptions };

/**
 * Answers `response` from the upstream's response, a promise of it, or the request that will get it. Resolves once the
 * reply has been written, or the client has left. Rejects only for misuse, and then has written nothing.
 */
export async function relay(
  source: IncomingMessage | PromiseLike<IncomingMessage> | ClientRequest,
  response: ServerResponse,
  given: RespondOptions,
): Promise<void> {
  if (typeof response?.writeHead !== "function")
    throw new ToolsiftError("invalid-option", `relay writes to a ServerResponse, but got ${describe(response)}.`);
  const coming = isRequest(source) ? answerTo(source, response) : Promise.resolve(source);
  let pipe: Pipe;
  try {
    const arrival = await arrivalOf(coming, given);
    if (response.headersSent) throw new ToolsiftError("invalid-option", "The response has already been begun.");
    const message = arrival?.status === "fulfilled" ? checkMessage(arrival.value) : undefined;
    const refused = message ? isRefusal(message) : arrival !== undefined;
    const options = refused ? refusedOptions(given) : given;
    pipe = new Pipe(new Conversion(options), response, options.stream === true, keepAliveOf(options));
  } catch (error) {
    coming.then((message) => message.destroy()).catch(() => {});
    throw error;
  }
  coming.then((message) => pipe.read(checkMessage(message))).catch((error) => pipe.fail(error));
  await pipe.done;
}

const isRequest = (source: unknown): source is ClientRequest =>
  typeof (source as Partial<ClientRequest> | undefined)?.setHeader === "function";

/** A server may read a long prompt before it sends its headers, and should stop if the client leaves meanwhile. */
function answerTo(request: ClientRequest, client: ServerResponse): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const cancel = () => request.destroy();
    request.on("error", reject).once("response", (message) => {
      client.off("close", cancel);
      resolve(message);
    });
    if (client.destroyed) cancel();
    else client.once("close", cancel);
  });
}
