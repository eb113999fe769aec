/** What the parser and the entry points around it report to `onWarning`. */
export type WarningCode = "limit" | "unreadable-schema" | "member-left-out" | "draft-call" | "quoted-call";

/** Something that changes a result, and is neither an event nor an error. */
export interface Warning<Code extends string = WarningCode> {
  /** Stable between releases. */
  code: Code;
  /** For people. Its wording may change. */
  message: string;
}
