/** Tells a stop string that ends a call or turn as its format would from one that may have cut it. */
import { listOf, spellings } from "../../format/patterns.js";
import { isSection } from "../../format/syntax.js";
import type { Format } from "../../format/types.js";

/** In `hermes`, `"</tool_call>"` and `"<|im_end|>"` are closers. `"."` is not: it turns `12.50` into `12`. */
export function isCloser({ endOfTurn = [], calls = [] }: Format, stopString: string): boolean {
  const closers = calls
    .flatMap((form) => (isSection(form) ? [form, ...form.calls] : form))
    .flatMap(({ close }) => listOf(close).flatMap(spellings));
  const stop = stopString.trimStart();
  return [...endOfTurn, ...closers].some((closer) => closer.trim() !== "" && stop.startsWith(closer.trim()));
}
