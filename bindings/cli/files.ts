/** Reads the command's files. Every failure names the file and the cause. */
import { createReadStream, fstatSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { ToolsiftError } from "toolsift";
import { fileError } from "./errors.js";
import { savedText, verbatimText } from "./saved-text.js";

export const STANDARD_INPUT = "-";

export function labelOf(path: string): string {
  return path === STANDARD_INPUT ? "standard input" : path;
}

function causeOf(error: unknown): string | undefined {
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
    throw cause ? fileError(labelOf(path), cause) : error;
  }
}

/** What decoding leaves of bytes that are not text in the expected encoding. */
const UNDECODED = /[\0\ufffd]/;
const NOT_TEXT = "has bytes that are not UTF-8 text (U+FFFD or NUL)";
/** How a file starts that TextEdit or WordPad saved with its default settings. */
const RICH_TEXT = "{\\rtf1";
const IS_RICH = "is rich text (RTF)";
const SAVE_AGAIN = "save it as plain text in UTF-8";

/** A model's output, as it arrives. It is parsed whatever it holds, so doubts about it are only warnings. */
export async function* readOutput(
  path: string,
  verbatim: boolean,
  warn: (message: string) => void,
): AsyncGenerator<string> {
  let empty = true;
  let doubted = verbatim;
  for await (const text of read(path, verbatim ? verbatimText : savedText)) {
    const isRich = empty && text.startsWith(RICH_TEXT);
    if (!doubted && (isRich || UNDECODED.test(text))) {
      doubted = true;
      warn(`${labelOf(path)}: ${isRich ? IS_RICH : NOT_TEXT}, so the result may be wrong; ${SAVE_AGAIN}`);
    }
    empty &&= !text;
    if (text) yield text;
  }
  if (empty) warn(`${labelOf(path)}: is empty`);
}

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

export async function readText(path: string): Promise<string> {
  let text = "";
  for await (const piece of read(path, savedText)) text += piece;
  if (!text.trim()) throw fileError(labelOf(path), "is empty");
  if (text.startsWith(RICH_TEXT)) throw fileError(labelOf(path), `${IS_RICH}; ${SAVE_AGAIN}`);
  const invalid = text.search(UNDECODED);
  if (invalid < 0) return text;
  throw fileError(labelOf(path), `line ${lineAt(text, invalid)} ${NOT_TEXT}; ${SAVE_AGAIN}`);
}

export async function readJson(path: string): Promise<unknown> {
  const text = await readText(path);
  try {
    return JSON.parse(text);
  } catch (error) {
    // Older versions of Node give only an offset, which no editor shows.
    const cause = (error as SyntaxError).message.replace(
      /(?: in JSON)? at position (\d+).*$/,
      (_, offset: string) => ` on line ${lineAt(text, Number(offset))}`,
    );
    throw fileError(
      labelOf(path),
      `is not valid JSON: ${cause.replace(/ is not valid JSON$/, "").replace(/\s+/g, " ")}`,
    );
  }
}

/** Runs the library's reader of a file's content, and names the file if it refuses. */
export function inFile<T>(path: string, readContent: () => T): T {
  try {
    return readContent();
  } catch (error) {
    throw error instanceof ToolsiftError ? fileError(labelOf(path), error.message) : error;
  }
}
