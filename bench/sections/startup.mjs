// Import to first event, each time in a fresh process. A module that parses nothing shows the loader's own share.
import { bundle, saveModule } from "../bundle.mjs";
import { probe } from "../probes/run.mjs";
import { resultOf } from "../race.mjs";
import { IMPORTS } from "./size.mjs";

const BASELINE = 'export const createParser = () => ({ push: (text) => [{ type: "text", text }] });';

export default async function* startup(context) {
  const bundled = async (name, source) => saveModule(name, await bundle(source, { minify: true }));
  const entries = {
    // By its URL, as the others are, so that none pays for finding the package.
    toolsift: import.meta.resolve("toolsift"),
    bundled: await bundled("every-format", IMPORTS["every format"]),
    "one format": await bundled("one-format", IMPORTS["one format"]),
    "one line": saveModule("one-line", BASELINE),
  };
  const rounds = Array.from({ length: context.quick ? 7 : 21 }, () =>
    Object.values(entries).map((entry) => probe("startup", { entry })),
  );
  for (const part of Object.keys(rounds[0][0]).filter(context.wants)) {
    const results = Object.keys(entries).map((name, at) => [name, resultOf(rounds.map((round) => round[at][part]))]);
    yield { name: part, unit: "ms passed", results: Object.fromEntries(results) };
  }
}
