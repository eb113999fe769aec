/** The options of a parser. */

import type { Format } from "../format/types.js";
import type { Limits } from "../shared/limits.js";
import type { Warning } from "../shared/warnings.js";
import type { Tools } from "../tools/definitions.js";
import type { Vocabulary } from "./vocabulary.js";

export interface IdRequest {
  index: number;
  name: string;
  /** The id that the model wrote, if any. */
  modelId: string | undefined;
}

export interface ParserOptions<F = string | Format> {
  /** A built-in format's name or alias, or a format object. */
  format: F;
  tools?: Tools | null | undefined;
  /** The prompt already opened the reasoning block. With `"unknown"` it may have, so the opening text is held. */
  startInReasoning?: boolean | "unknown" | undefined;
  /** The rendered prompt, or its tail. One that ends in a reasoning opener implies `startInReasoning`. */
  prompt?: string | undefined;
  /** `false` leaves reasoning tags as text. */
  reasoning?: boolean | undefined;
  /** `false` leaves call markup as text. */
  toolCalls?: boolean | undefined;
  /** A call inside reasoning is real unless it proves to be a draft. `false`: it never is. The default depends on the format. */
  callsInReasoning?: boolean | undefined;
  /** A call inside a code fence is real if nothing follows it, or the fence is the whole answer. `false`: it never is. */
  callsInFences?: boolean | undefined;
  /** `"drop"` discards all text after the first call. */
  textAfterCalls?: "keep" | "drop" | undefined;
  /** `"text"`: a call whose name is not in `tools` comes out as text. */
  unknownTools?: "call" | "text" | undefined;
  /** Unquotes a top-level value such as `"20"` whose schema allows no string, and quotes a number that must be one. Default: `true`. */
  coerce?: boolean | undefined;
  /** Also reads slips that have a likely reading, and not a certain one, such as an unescaped quote. */
  lenient?: boolean | undefined;
  /** `"segment"`: a call with no marker counts only at the start of a segment, and not of any line. */
  bareCalls?: "line" | "segment" | undefined;
  /** A reasoning parser's name, as vLLM or SGLang spells it, or a format. Its reasoning tags replace the format's. */
  reasoningFormat?: string | Format | undefined;
  /** The start of the reply, which the prompt already holds. Its text and reasoning are not given again. */
  prefill?: string | undefined;
  /** Closes a cut call's arguments wherever the cut fell, so that they parse. */
  closeTruncated?: boolean | undefined;
  /** Each call delta event carries the arguments so far, as the value `partial`. */
  partialArguments?: boolean | undefined;
  /** From `toolsift/tokens`. The parser then also takes token ids. */
  vocabulary?: Vocabulary | null | undefined;
  /** Default: the model's id, unless an earlier call has it; else a random one. */
  generateId?: ((request: IdRequest) => string) | undefined;
  limits?: { [Name in keyof Limits]?: number | undefined } | undefined;
  /** Hears of what changes a result and is no event, such as a limit or a call left as a draft. */
  onWarning?: ((warning: Warning) => void) | undefined;
}
