/** `toolsift/http`: an upstream's raw output in, a reply in the client's protocol out. */
export type { EndedCall } from "../protocols/blocks.js";
export type { Protocol } from "../protocols/wires.js";
export type { ReplyEnd } from "./hooks.js";
export type { RespondOptions } from "./options.js";
export { respond } from "./respond.js";
export { createTranscoder, type Transcoder, type TranscoderOptions } from "./transcoder.js";
