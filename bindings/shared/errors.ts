/** The one class of error that the package throws. */
export type ErrorCode =
  | "unknown-format"
  | "invalid-format"
  | "invalid-option"
  | "invalid-tools"
  | "invalid-chunk"
  | "invalid-vocabulary"
  | "unknown-token"
  | "invalid-template"
  | "invalid-messages"
  | "template-refused"
  | "finished"
  | "reentered"
  | "out-of-memory"
  | "wasm-unavailable"
  | "upstream";

/** Misuse, a runtime that cannot run the core, or an upstream that failed. Model output never causes one. */
export class ToolsiftError extends Error {
  override readonly name = "ToolsiftError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Names a wrong value in an error message, without running its code. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (Array.isArray(value)) return "an array";
  if (typeof value === "function") return "a function";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}
