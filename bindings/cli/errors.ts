/** The failures that the command reports in one line, each with its exit code. */

/** A file cannot be read, or does not hold what it should. */
export class FileError extends Error {
  readonly exitCode = 1;

  constructor(label: string, problem: string) {
    super(`${label}: ${problem}`);
  }
}

/** The command line is wrong. */
export class UsageError extends Error {
  readonly exitCode = 2;
}
