/** The error that the package throws, and the refusal that a server sends. */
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

interface RefusalDetails {
  /** The path of the request's field at fault, such as `messages[2].content`. */
  param?: string | undefined;
  /** For OpenAI's protocols, such as `context_length_exceeded`. */
  code?: string | undefined;
  headers?: Readonly<Record<string, string>> | undefined;
}

/** A request that is turned away with an HTTP status. The message is written for the client, and reaches it whole. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly param: RefusalDetails["param"];
  readonly code: RefusalDetails["code"];
  readonly headers: RefusalDetails["headers"];

  constructor(
    readonly status: number,
    message: string,
    { param, code, headers }: RefusalDetails = {},
  ) {
    super(message);
    this.param = param;
    this.code = code;
    this.headers = headers;
  }
}

/** A request that cannot be served as it stands. `field` is the part at fault, or `""` for the whole. */
export function badRequest(field: string, problem: string): Refusal {
  // A client chooses the keys in a path, and the message goes into the log.
  const param = field.length > 200 ? `${field.slice(0, 200)}…` : field || undefined;
  return new Refusal(400, param ? `${param}: ${problem}` : problem, { param });
}

/** Something that only the server's operator can mend. The message says how. */
export const badSetup = (message: string): Refusal =>
  // Clients retry a 500, and so would hide the advice.
  new Refusal(400, message, { code: "setup_error" });
