/** Reads the command's files. Every failure names the file and the cause. */
import { createReadStream, fstatSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { FileError } from "./errors.js";
import { EncodingError, savedText, verbatimText } from "./saved-text.js";

export const STANDARD_INPUT = "-";

export function labelOf(path: string): string {
  return path === STANDARD_INPUT ? "standard input" : path;
}

function causeOf(error: unknown): string | undefined {
  if (error instanceof EncodingError) return error.message;
  const { code, errno } = error as NodeJS.ErrnoException;
  if (code === "EISDIR") return "is a directory, not a file";
  return errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
}

function open(path: string): AsyncIterable<Buffer> {
  if (path !== STANDARD_INPUT) return createReadStream(path);
  // `process.stdin` passes a directory off as empty input.
  return fstatSync(0).isDirectory() ? createReadStream("", { fd: 0 }) : process.stdin;
}

async function* read(
  path: string,
  decode: (bytes: AsyncIterable<Buffer>) => AsyncIterable<string>,
): AsyncGenerator<string> {
  try {
    yield* decode(open(path));
  } catch (error) {
    const cause = causeOf(error);
    throw cause ? new FileError(labelOf(path), cause) : error;
  }
}

/** A model's output, as it arrives. It is parsed whatever it holds, so doubts about it are only warnings. */
export async function* readOutput(
  path: string,
  verbatim: boolean,
  warn: (message: string) => void,
): AsyncGenerator<string> {
  const onInvalid = (problem: string) => warn(`${labelOf(path)}: ${problem}; the faulty bytes read as U+FFFD`);
  let empty = true;
  for await (const text of read(path, verbatim ? verbatimText : (bytes) => savedText(bytes, onInvalid))) {
    if (!text) continue;
    empty = false;
    yield text;
  }
  if (empty) warn(`${labelOf(path)}: is empty`);
}

export async function readText(path: string): Promise<string> {
  const refuse = (problem: string) => {
    throw new EncodingError(`${problem}; save it as UTF-8`);
  };
  let text = "";
  for await (const piece of read(path, (bytes) => savedText(bytes, refuse))) text += piece;
  if (!text.trim()) throw new FileError(labelOf(path), "is empty");
  return text;
}

export async function readJson(path: string): Promise<unknown> {
  const text = await readText(path);
  try {
    return JSON.parse(text);
  } catch (error) {
    // Older versions of Node give only an offset, which no editor shows.
    const cause = (error as SyntaxError).message.replace(
      /(?: in JSON)? at position (\d+).*$/,
      (_, offset: string) => ` on line ${text.slice(0, Number(offset)).split("\n").length}`,
    );
    throw new FileError(
      labelOf(path),
      `is not valid JSON: ${cause.replace(/ is not valid JSON$/, "").replace(/\s+/g, " ")}`,
    );
  }
}
