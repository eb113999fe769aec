/** The one failure that the command reports in a line, with its exit code. */

export const EXIT_USAGE = 2;

export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode: 1 | typeof EXIT_USAGE = 1,
  ) {
    super(message);
  }
}

/** The command line is wrong. */
export const usageError = (message: string): CommandError => new CommandError(message, EXIT_USAGE);

/** A file cannot be read, or does not hold what it should. */
export const fileError = (label: string, problem: string): CommandError => new CommandError(`${label}: ${problem}`);
