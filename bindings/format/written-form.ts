/** What a model writes, to the byte. The rest of a format says what is accepted, which is always more. */

/** A kind of value that a template may print as Python does: `True`, `None`, `'a'`, `['a']`, `{'k': 1}`. */
export type PythonSpelling = "booleans" | "null" | "strings" | "lists" | "objects";

/** The calls of one turn: `open`, then each `call` with `between` between them, then `close`. */
export interface CallLayout {
  readonly open?: string;
  /**
   * One call, such as `<tool_call>\n{"name": "{name}", "arguments": {arguments}}\n</tool_call>`. Beside `{name}` and
   * `{arguments}` it may hold `{id}`, and the call's place in the turn: `{index}` from 0, or `{number}` from 1.
   */
  readonly call: string;
  readonly between?: string;
  readonly close?: string;
  /** Which of the format's bodies `{arguments}` is. Default: the first that is not only tolerated. */
  readonly body?: "json" | "call-object" | "python" | "delimited" | "tagged" | "elements" | "raw";

  /** One parameter of a tagged body, such as `<parameter={key}>\n{value}\n</parameter>\n`. It may hold `{type}`. */
  readonly parameter?: string;
  readonly betweenParameters?: string;
  /** What `{type}` is for every value but a string. Default: the name of the value's JSON type. */
  readonly otherType?: string;

  /** No space follows a `,` or `:` in arguments. */
  readonly compact?: boolean;
  /** JSON has one member a line, indented by this many spaces a level. */
  readonly indent?: number;
  readonly sortKeys?: boolean;
  /** In a body that is not JSON, the values that are spelled as in Python. The others are spelled as in JSON. */
  readonly python?: readonly PythonSpelling[];
}

/** For output that is a run of messages: the header of each kind, from where the prompt leaves off. */
export interface MessageLayout {
  readonly reasoning?: string;
  /** Of the text that ends a turn. */
  readonly text: string;
  /** Of text before calls. Default: `text`. */
  readonly preamble?: string;
  /** Ends one message and starts the next, such as `<|end|><|start|>assistant`. */
  readonly between: string;
}

export interface WrittenForm {
  /** `writeCalls` writes the first. The others are those of related models, and grammars allow them too. */
  readonly calls: readonly CallLayout[];
  readonly messages?: MessageLayout;
  /** Markup that the model writes just before the token at which a server stops. */
  readonly end?: string;
}
