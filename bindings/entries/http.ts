/** `toolsift/http`: an upstream's raw output in, a reply in the client's protocol out. */
export type { EndedCall } from "../protocols/blocks.js";
export type { Protocol } from "../protocols/wires.js";
export type { ReplyEnd } from "../reply/hooks.js";
export type { RespondOptions } from "../reply/options.js";
export { respond } from "../reply/respond.js";
export { createTranscoder, type Transcoder, type TranscoderOptions } from "../reply/transcoder.js";
