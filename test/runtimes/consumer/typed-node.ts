// As typed.ts, for the entry point that needs Node's types.
import type { IncomingMessage, ServerResponse } from "node:http";
import { relay } from "toolsift/node";

const options = { protocol: "anthropic", model: "m", format: "hermes" } as const;

export const relayed = (message: IncomingMessage, response: ServerResponse): Promise<void> =>
  relay(message, response, options);
// @ts-expect-error: a web response is no message.
export const misused = (response: ServerResponse) => relay(new Response(), response, options);
