/**
 * What a client asks for, whichever protocol it speaks. Each protocol's `request.ts` checks its requests and reads them
 * into this, and everything after it, from limits to the prompt, works on this alone.
 */
import type { JsonObject } from "../shared/json.js";
import type { ListedTool } from "../tools/list.js";

/** An image or a file in a message. */
export interface Attachment {
  /** What stands in its place for a model that cannot see it. */
  readonly note: string;
  /** Absent for what no model is given, such as a PDF. */
  readonly image?: { readonly url: string; readonly detail?: string | undefined } | undefined;
}

export type Part = string | Attachment;

export interface PastCall {
  readonly id: string;
  readonly name: string;
  /** Its arguments, with the client's spelling of numbers and order of keys. A cut call's are not valid JSON. */
  readonly json: string;
}

export interface Message {
  readonly role: "system" | "user" | "assistant" | "tool";
  /** All that it says, with a note in the place of each attachment. */
  readonly text: string;
  readonly reasoning: string;
  readonly calls: readonly PastCall[];
  /** For a tool's result: the id of the call that it answers. */
  readonly callId?: string | undefined;
  /** What `text` was joined from, if there is an attachment among it. */
  readonly parts?: readonly Part[] | undefined;
  /** A Chat message's other fields, such as `name`, which a template may read. */
  readonly extra?: JsonObject | undefined;
  /** Its index in the request's list, for error messages. */
  readonly at?: number | undefined;
}

/** A tool as the model sees it. */
export interface Tool extends ListedTool {
  /** Its arguments must fit `parameters`. */
  strict: boolean;
  /** The message that loads it gives its definition, so that loading it leaves the prompt's head unchanged. */
  deferred: boolean;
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
  /** The same tools in the client's own shapes, by which a call is answered under its namespace and kind. */
  declaredTools: JsonObject[];
  toolChoice: ToolChoice;
  parallelCalls: boolean;
  /** The JSON Schema that the answer's text must fit. */
  answerSchema: Setting<JsonObject> | undefined;
  stop: string[];
  /** Whether to think, or an effort such as `"low"`. Absent: the model's default. */
  thinking: Setting<boolean | string> | undefined;
  /** `false` in a protocol whose replies have no reasoning unless it is asked for. It holds where a template has a switch. */
  defaultThinking?: false | undefined;
  /** `false` keeps the model's reasoning out of the reply. */
  includeReasoning?: boolean | undefined;
  maxTokens: number | undefined;
  sampling: Sampling;
  templateVariables?: JsonObject | undefined;
  /** `false` leaves out the last chunk of a Chat stream, which has usage and no choices. */
  includeUsage?: boolean | undefined;
  /** The fields and tools that were accepted and have no effect, such as a hosted `web_search`. */
  ignored: string[];
}
