// Real generations of open models. They are others' data, which lies beside the project or not at all.
import { existsSync, readdirSync, readFileSync } from "node:fs";

const FOLDER = new URL("../../../shared/recorded/", import.meta.url);

export const hasRecordings = () => existsSync(FOLDER);

/** The formats that have regular recordings. */
export const recordedFormats = () =>
  readdirSync(FOLDER).flatMap((file) => /^(?!irregular)(.+)\.jsonl$/.exec(file)?.[1] ?? []);

/** Each recording's parser `options`, its tokens as `chunks`, and the `calls` in it. */
export async function loadRecorded(format, tokenize) {
  const lines = readFileSync(new URL(`${format}.jsonl`, FOLDER), "utf8")
    .trim()
    .split("\n");
  const records = lines.map((line) => JSON.parse(line));
  const tokens = await tokenize(records.map(({ input }) => input));
  return records.map(({ options, segments }, at) => ({
    options,
    chunks: tokens[at],
    calls: segments
      .filter(({ type }) => type === "tool-call")
      .map((call) => ({ name: call.name, input: call.arguments })),
  }));
}
