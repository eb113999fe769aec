// `push` on chunks of 1 KB and more, where scanning outweighs the crossing into WASM.
import { floor, plainHermes, toolsift } from "../contenders/index.mjs";
import { race } from "../race.mjs";
import { piecesOf, WORKLOADS, write } from "../workloads/index.mjs";

const CHUNK_SIZES = { "1 KB": 1024, "16 KB": 16_384 };
const NAMES = /code 400 KB|hermes (prose|Chinese)/;
const WARM_UP_RUNS = 30;

function rowsOf(workload) {
  const output = write(workload);
  const contenders = workload.format === "hermes" ? [toolsift, floor, plainHermes] : [toolsift, floor];
  return Object.entries(CHUNK_SIZES).map(([size, length]) => {
    const chunked = { ...output, chunks: piecesOf(output.text, length) };
    const entries = contenders.map((contender) => ({ ...contender(chunked), units: output.text.length / 1000 }));
    return { name: `${workload.name}, by ${size}`, entries };
  });
}

export default function* chunks(context) {
  const rows = WORKLOADS.filter(({ name }) => NAMES.test(name)).flatMap(rowsOf);
  // Every row first, so that no figure depends on their order or on a filter.
  for (const entry of rows.flatMap(({ entries }) => entries)) entry.run(WARM_UP_RUNS);
  for (const { name, entries } of rows)
    if (context.wants(name)) yield { name, unit: "ns for 1,000 characters", results: race(entries, context) };
}
