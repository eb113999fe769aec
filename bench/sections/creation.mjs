// Creating and finishing a parser that is given 50 tools, beside 100 tokens at the floor.
import { floor, toolsift } from "../contenders/index.mjs";
import { race } from "../race.mjs";
import { FORMATS, load } from "../workloads/index.mjs";
import { FIFTY_TOOLS } from "../workloads/tools.mjs";
import { warmUp } from "./tokens.mjs";

export default async function* creation(context) {
  await warmUp(context.tokenize);
  const prose = await load({ format: "hermes", kind: "prose" }, context.tokenize);
  for (const format of FORMATS.filter(context.wants)) {
    const options = { format, tools: FIFTY_TOOLS };
    const empty = { chunks: [], expected: { reasoning: "", content: "", calls: [] } };
    const call = await load({ format, kind: "short call" }, context.tokenize);
    const entries = [
      { ...toolsift({ ...empty, options }), name: "50 tools", units: 1 },
      { ...toolsift({ ...empty, options: { format } }), name: "no tools", units: 1 },
      { ...toolsift({ ...call, options }), name: "50 tools, a call", units: 1 },
      { ...floor(prose), name: "100 floor tokens", units: prose.chunks.length / 100 },
    ];
    yield { name: format, unit: "ns", results: race(entries, context) };
  }
}
