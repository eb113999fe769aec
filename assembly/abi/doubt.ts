// Why input is in doubt.

export const enum About {
  None,
  /** The output's opening text, which is reasoning if the prompt opened a block. */
  Start,
  /** Calls inside reasoning. */
  Draft,
  /** Calls inside a code fence or a code span. */
  Quotation,
  /** Calls with no marker that start a line after prose. */
  Example,
  /** Calls that count only if they are the whole answer. */
  Answer,
}
