/** The bounds on what one stream may hold, and the check of a caller's own. */
import { limitsOf as checkedLimits } from "./checks.js";

/** Past a limit, held text is released as text, and an open call ends `malformed` with the limit's name. */
export interface Limits {
  /** Characters of input held at one time. */
  held: number;
  /** Depth of nested arrays and objects in arguments. */
  nesting: number;
  /** Characters in a tool's name. */
  nameLength: number;
  /** Characters in a key. */
  keyLength: number;
  /** Calls in one response. */
  calls: number;
  /** Steps through `$ref`, `anyOf`, `oneOf` and `allOf` to find one value's type. */
  schemaDepth: number;
}

export const defaultLimits: Readonly<Limits> = /* @__PURE__ */ Object.freeze({
  held: 32 * 1024 * 1024,
  nesting: 512,
  nameLength: 256,
  keyLength: 4096,
  calls: 100_000,
  schemaDepth: 64,
});

/** The least leaves room for the longest marker; the most keeps the core's offsets in 32 bits. */
const LEAST_HELD = 1024;
const MOST = 2 ** 28;
const MOST_SCHEMA_DEPTH = 512;

export const limitsOf = (given: unknown): Readonly<Limits> =>
  checkedLimits(given, defaultLimits, (name) => [
    name === "held" ? LEAST_HELD : 1,
    name === "schemaDepth" ? MOST_SCHEMA_DEPTH : MOST,
  ]);
