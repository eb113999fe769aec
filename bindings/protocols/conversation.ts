/**
 * What a client asks for, whichever protocol it speaks. Each protocol's `request.ts` reads its requests into this.
 * Messages keep the shape of Chat Completions, because chat templates and chat upstreams both take that shape.
 */
import type { JsonObject } from "../shared/json.js";

export type Part =
  { type: "text"; text: string } | { type: "image_url"; image_url: { url: string; detail?: string | undefined } };

export type Content = string | Part[];

export interface PastCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

export interface AssistantMessage {
  role: "assistant";
  content: string;
  reasoning_content?: string | undefined;
  tool_calls?: PastCall[] | undefined;
}

export type Message =
  | { role: "system" | "user"; content: Content; name?: string | undefined }
  | { role: "tool"; content: Content; tool_call_id: string; name?: string | undefined }
  | AssistantMessage;

/** A tool as the model sees it. */
export interface Tool {
  name: string;
  description?: string | undefined;
  parameters?: JsonObject | undefined;
  /** Its arguments must fit `parameters`. */
  strict?: boolean | undefined;
  /** The message that loads it gives its definition, so that loading it leaves the prompt's head unchanged. */
  deferred?: boolean | undefined;
}

export interface ToolChoice {
  mode: "auto" | "none" | "required";
  /** The tools that may be called, when not all may. A named call is `required` with one name. */
  only?: string[] | undefined;
}

/** These have the same name in every protocol that has them. */
export interface Sampling {
  temperature?: number | undefined;
  top_p?: number | undefined;
  top_k?: number | undefined;
  min_p?: number | undefined;
  seed?: number | undefined;
  presence_penalty?: number | undefined;
  frequency_penalty?: number | undefined;
  repetition_penalty?: number | undefined;
  logit_bias?: Record<string, number> | undefined;
}

/** A setting that the protocols spell differently, with the field that gave it, for messages to the client. */
export interface Setting<T> {
  field: string;
  value: T;
}

export interface Conversation {
  model: string | undefined;
  stream: boolean;
  messages: Message[];
  /** The last message is the start of the reply, and the model goes on from it. */
  continues: boolean;
  tools: Tool[];
  toolChoice: ToolChoice;
  parallelCalls: boolean;
  /** The JSON Schema that the answer's text must fit. */
  answerSchema: Setting<JsonObject> | undefined;
  stop: string[];
  /** Whether to think, or an effort such as `"low"`. Absent: the model's default. */
  thinking: Setting<boolean | string> | undefined;
  maxTokens: number | undefined;
  sampling: Sampling;
  templateVariables?: JsonObject | undefined;
  /** `false` leaves out the last chunk of a Chat stream, which has usage and no choices. */
  includeUsage?: boolean | undefined;
  /** The fields and tools that were accepted and have no effect, such as a hosted `web_search`. */
  ignored: string[];
}

/** A request that cannot be served as it stands. The message is written for the client. */
export class RequestError extends Error {
  override readonly name = "RequestError";

  /** `field` is the path of the part at fault, such as `messages[2].content`. */
  constructor(
    readonly field: string,
    problem: string,
  ) {
    super(field === "" ? problem : `${field}: ${problem}`);
  }
}
