// Import to first event, each time in a fresh process. A module that parses nothing shows the loader's own share.
import { bundle, saveModule } from "../bundle.mjs";
import { probe } from "../probes/run.mjs";
import { summarise } from "../race.mjs";
import { IMPORTS } from "./size.mjs";

const BASELINE = 'export const createParser = () => ({ push: (text) => [{ type: "text", text }] });';

export default async function* startup(context) {
  const bundled = async (name, source) => saveModule(name, await bundle(source, { minify: true }));
  const entries = {
    toolsift: "toolsift",
    "toolsift, bundled": await bundled("every-format", IMPORTS["every format"]),
    "toolsift, bundled with one format": await bundled("one-format", IMPORTS["one format"]),
    "a one-line module": saveModule("one-line", BASELINE),
  };
  const names = Object.keys(entries).filter(context.wants);
  const rounds = Array.from({ length: context.quick ? 5 : 15 }, () =>
    names.map((name) => probe("startup", { entry: entries[name] })),
  );
  for (const [at, name] of names.entries()) {
    const parts = Object.keys(rounds[0][at]).map((part) => [part, summarise(rounds.map((round) => round[at][part]))]);
    yield { name, unit: "ms passed", results: Object.fromEntries(parts) };
  }
}
