// A whole step of streams in one call, beside `push` and the floor over the same steps.
import { textBatch } from "../contenders/batches.mjs";
import { interleavedFloor, interleavedPush, stepsOf } from "../contenders/interleaved.mjs";
import { race } from "../race.mjs";
import { CROWDS, loadCrowd } from "../workloads/index.mjs";

export async function* raceSteps(context, batch) {
  for (const name of CROWDS.filter(context.wants)) {
    const replies = await loadCrowd({ name, count: 256, length: 1000 }, context.tokenize);
    const steps = stepsOf(replies, replies.length);
    const entries = [batch, interleavedPush, interleavedFloor].map((enter) => enter(replies, steps));
    yield { name, unit: "ns a token", results: race(entries, context) };
  }
}

export default (context) => raceSteps(context, textBatch);
