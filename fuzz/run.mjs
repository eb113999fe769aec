// Fuzzes the parsers on a build with bounds checks and assertions on.
// Usage: npm run fuzz -- [--seconds N] [--runs N] [--seed N] [--from N] [--target NAME] [--jobs N]
// Each target runs for `--seconds`, or until it has had `--runs` inputs. An input comes from the seed and its number
// alone, so `--target NAME --from N --runs 1` replays it.
import { parseArgs } from "node:util";
import { Worker } from "node:worker_threads";
import { buildChecked } from "./build.mjs";

const { values: flags } = parseArgs({
  options: {
    seconds: { type: "string", default: "15" },
    runs: { type: "string", default: "1000000000" },
    seed: { type: "string", default: String(Date.now() % 1e9) },
    from: { type: "string", default: "0" },
    target: { type: "string" },
    jobs: { type: "string", default: "1" },
  },
});
const [seconds, runs, seed, from, jobs] = [flags.seconds, flags.runs, flags.seed, flags.from, flags.jobs].map(Number);
if (![seconds, runs, seed, from, jobs].every(Number.isSafeInteger) || seconds < 1 || runs < 1 || jobs < 1)
  throw new Error("--seconds, --runs, --seed, --from and --jobs take whole numbers.");

const HANG_MS = 30_000;

buildChecked();

const counts = {};
let faults = 0;

/** A worker that stops counting has hung, and only another thread can say so. */
function work(job) {
  const progress = new Float64Array(new SharedArrayBuffer(8));
  let current = "";
  const workerData = { seconds, seed, from: from + job, to: from + runs, stride: jobs, target: flags.target, progress };
  const worker = new Worker(new URL("worker.mjs", import.meta.url), { workerData });
  let seen = -1;
  const watchdog = setInterval(() => {
    if (progress[0] === seen) {
      faults++;
      console.log(`HANG in ${current} at input ${seen}`);
      worker.terminate();
    }
    seen = progress[0];
  }, HANG_MS);
  worker.on("message", ({ started, fault, done }) => {
    if (started) [current, seen] = [started, -1];
    if (fault) {
      faults++;
      console.log(fault);
    }
    for (const [name, count] of Object.entries(done ?? {})) counts[name] = (counts[name] ?? 0) + count;
  });
  return new Promise((resolve, reject) => worker.on("exit", resolve).on("error", reject)).finally(() =>
    clearInterval(watchdog),
  );
}

await Promise.all(Array.from({ length: jobs }, (_, job) => work(job)));
const totals = Object.entries(counts).map(([name, count]) => `${count} ${name}`);
console.log(`Fuzzed with seed ${seed}: ${totals.join(", ")} inputs; ${faults} faults.`);
process.exitCode = faults > 0 ? 1 : 0;
