import { parentPort, workerData } from "node:worker_threads";
import { compiler } from "./compiler.mjs";
import { differ } from "./differ.mjs";
import { engine } from "./engine.mjs";
import { grammar } from "./grammar.mjs";
import { Random } from "./random.mjs";
import { requests } from "./requests.mjs";
import { tokens } from "./tokens.mjs";
import { transcoder } from "./transcoder.mjs";
import { upstream } from "./upstream.mjs";

// A target makes a sample, which is plain data with an `input` string, and checks it by throwing.
const targets = { engine, differ, compiler, tokens, transcoder, upstream, requests, grammar };
/** Of a thousand inputs. The targets with small shares take a hundred times as long for one. */
const SHARES = {
  engine: 880,
  differ: 60,
  tokens: 30,
  upstream: 12,
  compiler: 8,
  requests: 5,
  transcoder: 4,
  grammar: 1,
};
const MOST_FAULTS = 8;

const { seed, from, to, stride, target: only, progress } = workerData;
if (only && !targets[only]) throw new Error(`--target takes one of ${Object.keys(targets).join(", ")}.`);
const lots = only ? [only] : Object.entries(SHARES).flatMap(([name, share]) => Array(share).fill(name));

async function faultIn(target, sample) {
  try {
    await target.check(sample, new Random(sample.splits));
    return undefined;
  } catch (error) {
    return error;
  }
}

/** Drops ever smaller runs of the input, for as long as the fault stays. */
async function shrink(target, sample) {
  let best = sample;
  for (let size = best.input.length >> 1; size >= 1; size >>= 1) {
    for (let at = 0; at < best.input.length; ) {
      const shorter = { ...best, input: best.input.slice(0, at) + best.input.slice(at + size) };
      if (await faultIn(target, shorter)) best = shorter;
      else at += size;
    }
  }
  return best;
}

const done = {};
for (let number = from, faults = 0; number < to && faults < MOST_FAULTS; number += stride) {
  progress[0] = number;
  const random = new Random(Math.imul(seed, 0x9e3779b1) + number);
  const name = random.pick(lots);
  const sample = { ...targets[name].make(random), splits: random.below(2 ** 31) };
  done[name] = (done[name] ?? 0) + 1;
  if (!(await faultIn(targets[name], sample))) continue;
  faults++;
  const shrunk = await shrink(targets[name], sample);
  const { message } = await faultIn(targets[name], shrunk).then((error) => error ?? new Error("It did not recur."));
  parentPort.postMessage({ fault: `FAULT in ${name} at input ${number}: ${message}\n${JSON.stringify(shrunk)}\n` });
}
parentPort.postMessage({ done });
