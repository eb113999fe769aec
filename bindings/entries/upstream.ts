/** `toolsift/upstream`: an inference server's response in, raw text, finish reason and usage out. */
export type { UpstreamOptions } from "../reply/upstream/options.js";
export { readUpstream } from "../reply/upstream/read.js";
export { type FinishRecord, UpstreamError, type UpstreamRecord } from "../reply/upstream/records.js";
export type { UpstreamSource } from "../reply/upstream/sources.js";
