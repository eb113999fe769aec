import { parentPort, workerData } from "node:worker_threads";
import { compiler } from "./compiler.mjs";
import { differ } from "./differ.mjs";
import { engine } from "./engine.mjs";
import { grammar } from "./grammar.mjs";
import { passthrough } from "./passthrough.mjs";
import { Random } from "./random.mjs";
import { requests } from "./requests.mjs";
import { retries } from "./retries.mjs";
import { tokens } from "./tokens.mjs";
import { transcoder } from "./transcoder.mjs";
import { upstream } from "./upstream.mjs";

// A target makes a sample, which is plain data with an `input` string, and checks it by throwing.
const targets = { engine, differ, compiler, tokens, transcoder, passthrough, upstream, requests, grammar, retries };
/** The engine has every format and option to cover, so it gets this many times the others' time. */
const SHARES = { engine: 4 };
const MOST_FAULTS = 8;

const { seconds, seed, from, to, stride, target: only, progress } = workerData;
if (only && !targets[only]) throw new Error(`--target takes one of ${Object.keys(targets).join(", ")}.`);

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

async function fuzz(name, target) {
  parentPort.postMessage({ started: name });
  const deadline = performance.now() + seconds * 1000 * (only ? 1 : (SHARES[name] ?? 1));
  let count = 0;
  for (let number = from, faults = 0; number < to && faults < MOST_FAULTS; number += stride) {
    if (performance.now() > deadline) break;
    progress[0] = number;
    const random = new Random(Math.imul(seed, 0x9e3779b1) + number);
    const sample = { ...target.make(random), splits: random.below(2 ** 31) };
    count++;
    if (!(await faultIn(target, sample))) continue;
    faults++;
    const shrunk = await shrink(target, sample);
    const { message } = await faultIn(target, shrunk).then((error) => error ?? new Error("It did not recur."));
    parentPort.postMessage({ fault: `FAULT in ${name} at input ${number}: ${message}\n${JSON.stringify(shrunk)}\n` });
  }
  parentPort.postMessage({ done: { [name]: count } });
}

for (const [name, target] of Object.entries(targets)) if (!only || name === only) await fuzz(name, target);
