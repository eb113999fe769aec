/** `toolsift/encoders`: parser events in, one wire protocol out. */
export { createAnthropicEncoder } from "./anthropic.js";
export { type ChatEncoderOptions, createChatEncoder } from "./chat.js";
export type { Encoder, EncoderOptions, Ending, Failure, Usage } from "./encoder.js";
export { createResponsesEncoder, type ResponsesEncoderOptions } from "./responses.js";
