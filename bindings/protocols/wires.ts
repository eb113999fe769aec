/** The protocols by name, for the entry points that serve all three. */
import { invalidOption } from "../shared/checks.js";
import { anthropicErrorBody, anthropicWire } from "./anthropic/reply.js";
import { type ChatEncoderOptions, chatWire } from "./chat/reply.js";
import type { Failure, Wire } from "./encoder.js";
import { openAiErrorBody } from "./openai-error.js";
import { type ResponsesEncoderOptions, responsesWire } from "./responses/reply.js";

export type Protocol = "openai-chat" | "openai-responses" | "anthropic";

export type WireOptions = ChatEncoderOptions & ResponsesEncoderOptions;

export function wireFor(protocol: Protocol, options: WireOptions): Wire {
  if (protocol === "openai-chat") return chatWire(options);
  if (protocol === "openai-responses") return responsesWire(options);
  if (protocol === "anthropic") return anthropicWire(options);
  throw invalidOption("protocol", '"openai-chat", "openai-responses" or "anthropic"', protocol);
}

/** The JSON body of an error status. */
export const errorBody = (protocol: Protocol, failure: Failure): string =>
  protocol === "anthropic" ? anthropicErrorBody(failure) : openAiErrorBody(failure);
