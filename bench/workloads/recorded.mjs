// Real generations and chat templates of open models. They are others' data, which lies beside the project or not at all.
import { existsSync, readdirSync, readFileSync } from "node:fs";

const FOLDER = new URL("../../../shared/recorded/", import.meta.url);

const TEMPLATES = new URL("../templates/templates.jsonl", FOLDER);

const readRecords = (file) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A template's source, if the collection is there. */
export const collectedTemplate = (name) =>
  existsSync(TEMPLATES) ? readRecords(TEMPLATES).find((each) => each.name === name).source : undefined;

export const hasRecordings = () => existsSync(FOLDER);

/** The formats that have regular recordings. */
export const recordedFormats = () =>
  readdirSync(FOLDER).flatMap((file) => /^(?!irregular)(.+)\.jsonl$/.exec(file)?.[1] ?? []);

/** Each recording's parser `options`, its tokens as `chunks`, and the `calls` in it. */
export async function loadRecorded(format, tokenize) {
  const records = readRecords(new URL(`${format}.jsonl`, FOLDER));
  const tokens = await tokenize(records.map(({ input }) => input));
  return records.map(({ options, segments }, at) => ({
    options,
    chunks: tokens[at],
    calls: segments
      .filter(({ type }) => type === "tool-call")
      .map((call) => ({ name: call.name, input: call.arguments })),
  }));
}
