/** What a parser gives back: events while streaming, and the segments that they fold to. */

export type Chunk = string | Uint8Array;

/** Why the output ended: `"stop"` when the model chose to, `"length"` when it was cut. */
export type FinishReason = "stop" | "length";

/** A `FinishReason`, or whatever a server or an SDK gives in its place, such as `"tool_calls"` or `null`. */
export type FinishWord = FinishReason | (string & {}) | null | undefined;

export type Status = "complete" | "truncated" | "malformed";

/** A slip that was mended. docs/parsing.md shows each. */
export type Repair =
  | "control-character"
  | "invalid-escape"
  | "single-quotes"
  | "python-keyword"
  | "trailing-comma"
  | "unquoted-key"
  | "missing-bracket"
  | "extra-bracket"
  | "missing-quote"
  | "missing-value-closer"
  | "missing-tag"
  | "stray-tag"
  | "missing-closer"
  | "missing-wrapper"
  | "tuple"
  | "key-alias"
  | "joined-member"
  | "wrapped-arguments"
  | "respelt-name"
  | "unmarked-call"
  | "unescaped-quote"
  | "left-out-member";

/** Why a call is malformed. */
export type ProblemCode =
  | "expected-value"
  | "expected-key"
  | "expected-colon"
  | "expected-comma"
  | "expected-end"
  | "bad-number"
  | "bad-escape"
  | "control-character"
  | "not-an-object"
  | "unexpected-text"
  | "unfinished"
  | "held-limit"
  | "nesting-limit"
  | "key-limit"
  | "missing-value"
  | "no-arguments"
  | "ambiguous-escape"
  | "unknown-member"
  | "repeated"
  /** The `checkCall` hook of `respond` turned it down. */
  | "refused";

export interface TextEvent {
  type: "text";
  text: string;
}

export interface ReasoningEvent {
  type: "reasoning";
  text: string;
}

export interface ToolCallStartEvent {
  type: "tool-call-start";
  index: number;
  id: string;
  name: string;
}

export interface ToolCallDeltaEvent {
  type: "tool-call-delta";
  index: number;
  /** The next piece of the arguments' JSON text. */
  delta: string;
  /** With `partialArguments`: the arguments so far. Later deltas never change it. */
  partial?: Record<string, unknown>;
}

/** How a call ended. */
export interface CallOutcome {
  status: Status;
  repaired: boolean;
  /** What was mended in a repaired call. */
  repairs?: Repair[];
  /** What is wrong with a malformed call, for people. */
  problem?: string;
  /** The same, as a code that is stable between releases. */
  problemCode?: ProblemCode;
  /** The part of a cut or malformed call that its arguments do not hold, as the model wrote it. */
  raw?: string;
}

export interface ToolCall extends CallOutcome {
  id: string;
  name: string;
  /** JSON text. It is one whole object when the call is complete, and never parses when it is malformed. */
  arguments: string;
}

export interface ToolCallEndEvent extends ToolCall {
  type: "tool-call-end";
  index: number;
}

export type Event = TextEvent | ReasoningEvent | ToolCallStartEvent | ToolCallDeltaEvent | ToolCallEndEvent;

/** `Event` under a name that does not shadow the DOM's. */
export type ParserEvent = Event;

export interface ToolCallSegment extends ToolCall {
  type: "tool-call";
}

export type Segment = TextEvent | ReasoningEvent | ToolCallSegment;

export interface ParseResult {
  segments: Segment[];
  /** All text, joined. */
  content: string;
  /** All reasoning, joined. */
  reasoning: string;
  toolCalls: ToolCallSegment[];
}
