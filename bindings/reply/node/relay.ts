/** Pipes a reply from one of node:http's objects to another, with no web streams. */
import type { ServerResponse } from "node:http";
import { describe, ToolsiftError } from "../../shared/errors.js";
import { keepAliveOf, type ReplyOptions, type RespondOptions } from "../options.js";
import { startReply } from "../start.js";
import { Pipe } from "./pipe.js";
import { messageFrom, openMessage, type RelaySource } from "./source.js";

/**
 * Answers `response` from the upstream's. Resolves once the reply has been written, or the client has left. Rejects
 * only for misuse, and then has written nothing.
 */
export async function relay(source: RelaySource, response: ServerResponse, options: RespondOptions): Promise<void> {
  if (typeof response?.writeHead !== "function")
    throw new ToolsiftError("invalid-option", `relay writes to a ServerResponse, but got ${describe(response)}.`);
  const pump = await startReply(messageFrom(source, response), openMessage, options, () => response.destroyed);
  if (response.headersSent) {
    pump.close();
    throw new ToolsiftError("invalid-option", "The response has already been begun.");
  }
  // Awaiting it would keep this call's variables in memory for as long as the reply is open.
  return new Pipe(pump, response, (options as ReplyOptions).passedHeaders, keepAliveOf(options)).done;
}
