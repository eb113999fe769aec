/** `toolsift/node`: `respond` between two of node:http's objects, with no web streams. */

export { relay } from "../reply/node/relay.js";
export type { RelaySource } from "../reply/node/source.js";
export type { RespondOptions } from "../reply/options.js";
