// The dialects in which arguments are written: JSON, Python, and Python-like text with markers for quotes.

/** What the literal reader accepts beyond strict JSON. */
export const enum Dialect {
  Json = 0,
  /** The slips that count as repairs. */
  Repairs = 1,
  /** Python's quotes, escapes, keywords, numbers, tuples and trailing commas. */
  Python = 2,
  /** `\/` stays a backslash and a slash. */
  NoSlashEscape = 4,
  /** The outermost brackets may be `(key=value)`. */
  Keywords = 8,
  /** Bare keys and values, and strings between two markers. */
  Delimited = 16,
  /** As a repair, `(1, 2)` is an array. */
  Tuples = 32,
}
