/** `toolsift/encoders`: parser events in, one wire protocol out. */
export { createAnthropicEncoder } from "../protocols/anthropic/reply.js";
export { type ChatEncoderOptions, createChatEncoder } from "../protocols/chat/reply.js";
export type { Encoder, EncoderOptions, Ending, Failure, Usage } from "../protocols/encoder.js";
export { createResponsesEncoder, type ResponsesEncoderOptions } from "../protocols/responses/reply.js";
