/** Pipes a reply from one of node:http's objects to another, with no web streams. */
import type { ServerResponse } from "node:http";
import { describe, ToolsiftError } from "../../shared/errors.js";
import { Conversion } from "../conversion.js";
import { keepAliveOf, type RespondOptions } from "../options.js";
import { arrivalOf, refusedOptions } from "../start.js";
import { checkMessage, isRefusal, Pipe } from "./pipe.js";
import { messageFrom, type RelaySource } from "./source.js";

/**
 * Answers `response` from the upstream's. Resolves once the reply has been written, or the client has left. Rejects
 * only for misuse, and then has written nothing.
 */
export async function relay(source: RelaySource, response: ServerResponse, given: RespondOptions): Promise<void> {
  if (typeof response?.writeHead !== "function")
    throw new ToolsiftError("invalid-option", `relay writes to a ServerResponse, but got ${describe(response)}.`);
  const coming = messageFrom(source, response);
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
