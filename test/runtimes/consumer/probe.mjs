// What each runtime runs. It only reports: the test judges the report, so a broken runtime cannot pass itself.
import { cases } from "./cases.mjs";
import { fold } from "./fold.mjs";
import { jobs } from "./jobs.mjs";

/** `entries` holds the package's entry points, however this runtime loaded them. */
export async function probe(entries) {
  const report = { cases: cases.map((testCase) => parseThreeWays(entries.main, testCase)) };
  for (const [name, job] of Object.entries(jobs)) report[name] = await job(entries);
  return report;
}

function parseThreeWays({ createParser, parse }, { input, options: given, finish }) {
  const options = { generateId: ({ index, modelId }) => modelId ?? `id${index}`, ...given };
  const streamed = (chunks) => {
    const parser = createParser(options);
    return fold([...chunks.flatMap((chunk) => [...parser.push(chunk)]), ...parser.finish(finish)]);
  };
  return {
    whole: parse(input, options, finish).segments,
    byUnit: streamed(input.split("")),
    byByte: streamed(Array.from(new TextEncoder().encode(input), (byte) => Uint8Array.of(byte))),
  };
}
