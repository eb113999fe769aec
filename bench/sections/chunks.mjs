// `push` on chunks of 1 KB and more, where scanning outweighs the crossing into WASM.
import { floor, plainHermes, toolsift } from "../contenders/index.mjs";
import { race } from "../race.mjs";
import { piecesOf, WORKLOADS, write } from "../workloads/index.mjs";

const CHUNK_SIZES = { "1 KB": 1024, "16 KB": 16_384 };
const HERMES_KINDS = ["prose", "Chinese"];

export default function* chunks(context) {
  for (const each of WORKLOADS) {
    const isHermes = each.format === "hermes";
    if (each.kind !== "code 400 KB" && !(isHermes && HERMES_KINDS.includes(each.kind))) continue;
    for (const [size, length] of Object.entries(CHUNK_SIZES)) {
      const name = `${each.name}, by ${size}`;
      if (!context.wants(name)) continue;
      const output = write(each);
      const workload = { ...output, chunks: piecesOf(output.text, length) };
      const entries = [toolsift, floor, ...(isHermes ? [plainHermes] : [])].map((contender) => ({
        ...contender(workload),
        units: output.text.length / 1000,
      }));
      yield { name, unit: "ns for 1,000 characters", results: race(entries, context) };
    }
  }
}
