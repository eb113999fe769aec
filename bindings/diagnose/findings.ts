/** What a diagnosis reports. */
import type { ParserOptions } from "../parser/options.js";
import type { FinishReason } from "../shared/events.js";

export type FindingCode =
  | "captured-stream"
  | "escaped-output"
  | "draft-call"
  | "quoted-call"
  | "other-options"
  | "unlisted-tool"
  | "other-format"
  | "after-prose"
  | "unopened-reasoning"
  | "cut-before-name"
  | "no-schema"
  | "guessed-types"
  | "unclear-schema";

/** A change under which the output gives a call that it did not give. */
export interface Fix {
  /** To spread over the options that were given. */
  options: Partial<ParserOptions<string>>;
  /** To parse in place of the output that was given. */
  output?: string;
  /** The finish reason to parse it with. */
  reason?: FinishReason;
}

export interface Finding {
  /** Stable between releases. */
  code: FindingCode;
  /** For people. Its wording may change, and it may quote the model's text. */
  message: string;
  /** Alternatives, the likeliest first. */
  fixes: Fix[];
  /** The index of the call that it is about, if it is about one that was read. */
  call?: number;
}

const MOST_LISTED = 4;

/** `a, b and c`, each once, and cut short where there are many. */
export function inWords(names: readonly string[]): string {
  const all = [...new Set(names)];
  const shown = all.length > MOST_LISTED ? [...all.slice(0, MOST_LISTED), `${all.length - MOST_LISTED} more`] : all;
  return new Intl.ListFormat("en-GB").format(shown);
}
