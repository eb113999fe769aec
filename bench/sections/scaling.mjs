// The cost of a token as its argument grows. The sizes take turns in one race.
import { toolsift } from "../contenders/index.mjs";
import { race } from "../race.mjs";
import { ARGUMENT_SIZES, FORMATS, load } from "../workloads/index.mjs";
import { warmUp } from "./tokens.mjs";

export default async function* scaling(context) {
  await warmUp(context.tokenize);
  for (const format of FORMATS.filter(context.wants)) {
    const entries = [];
    for (const size of Object.keys(ARGUMENT_SIZES)) {
      if (size === "4 MB" && context.quick && format !== "hermes") continue;
      entries.push({ ...toolsift(await load({ format, kind: `code ${size}` }, context.tokenize)), name: size });
    }
    yield { name: format, unit: "ns a token", results: race(entries, context) };
  }
}
