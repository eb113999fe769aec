/** `toolsift/encoders`: parser events in, one wire protocol out. */
export { createAnthropicEncoder } from "./anthropic/reply.js";
export { type ChatEncoderOptions, createChatEncoder } from "./chat/reply.js";
export type { Encoder, EncoderOptions, Ending, Failure, Usage } from "./encoder.js";
export { createResponsesEncoder, type ResponsesEncoderOptions } from "./responses/reply.js";
