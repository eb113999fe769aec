// 10,000 streams interleaved, beside the same replies read one after another.
import { floor, toolsift } from "../contenders/index.mjs";
import { interleavedFloor, interleavedPush, stepsOf } from "../contenders/interleaved.mjs";
import { race } from "../race.mjs";
import { CROWDS, loadCrowd } from "../workloads/index.mjs";

const STREAMS = 10_000;

function oneAfterAnother(name, entries) {
  return {
    name,
    units: entries.reduce((sum, { units }) => sum + units, 0),
    check() {
      for (const entry of entries) entry.check();
    },
    run(times) {
      for (let time = 0; time < times; time++) for (const entry of entries) entry.run(1);
    },
  };
}

export default async function* streams(context) {
  for (const name of CROWDS.filter(context.wants)) {
    const replies = await loadCrowd({ name, count: 250, length: 300 }, context.tokenize);
    const steps = stepsOf(replies, STREAMS);
    const entries = [
      oneAfterAnother("one", replies.map(toolsift)),
      { ...interleavedPush(replies, steps), name: "10,000" },
      oneAfterAnother("floor, one", replies.map(floor)),
      { ...interleavedFloor(replies, steps), name: "floor, 10,000" },
    ];
    yield { name, unit: "ns a token", results: race(entries, context) };
  }
}
