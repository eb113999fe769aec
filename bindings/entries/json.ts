/** `toolsift/json`: one JSON value, read as it streams. */

import { Differ } from "../parser/json/differ.js";
import type { JsonDiffer, JsonOptions, JsonValue } from "../parser/json/types.js";
import { flag, invalidOption } from "../shared/checks.js";
import type { Chunk } from "../shared/events.js";
import { limitsOf } from "../shared/limits.js";

export type * from "../parser/json/types.js";

/** Starts reading one JSON value. */
export function createJsonDiffer(options: JsonOptions = {}): JsonDiffer {
  if (typeof options !== "object" || options === null) throw invalidOption("options", "an object", options);
  return new Differ(flag("repair", options.repair, false), limitsOf(options.limits).nesting) as Differ & Disposable;
}

/** The value that the text so far holds, up to its end or its first fault. */
export function parsePartialJson(text: Chunk, options?: JsonOptions): JsonValue | undefined {
  const differ = createJsonDiffer(options);
  differ.push(text);
  differ.finish();
  return differ.value;
}
