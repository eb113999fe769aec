// Times contenders against each other. Each is checked first, and they take turns in short rounds, so that whatever
// else the machine does falls on all of them alike.

/** `budgetMs` bounds one contender's share of a race: a slow one sits out some rounds. */
export const PACES = {
  full: { warmUpMs: 40, sampleMs: 5, rounds: 31, budgetMs: 1500 },
  quick: { warmUpMs: 15, sampleMs: 2, rounds: 11, budgetMs: 300 },
};
const FEWEST_ROUNDS = 3;

/** The median, and the interquartile range as a share of it. */
export function summarise(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const quantile = (share) => sorted[Math.round(share * (sorted.length - 1))];
  return { value: quantile(0.5), spread: (quantile(0.75) - quantile(0.25)) / quantile(0.5) };
}

/** The result of a contender that has a sample from every round. */
export const resultOf = (samples) => ({ ...summarise(samples), samples, everyRound: true });

/**
 * One result over another. Where both ran in every round, it is the median of each round's ratio, which a machine whose
 * speed drifts does not disturb. A contender too slow for that leaves much garbage, which would count against the other
 * in just the rounds that they share, so there it is the ratio of the medians.
 */
export function ratio(result, other) {
  if (!result.everyRound || !other.everyRound) return result.value / other.value;
  return summarise(result.samples.map((sample, round) => sample / other.samples[round])).value;
}

/**
 * An entry is `{ name, units, check(), run(times), warmUpMs? }`: `check` throws if the output is wrong, and `run` does
 * `units` of work `times` over. Returns the nanoseconds that a unit takes, by name.
 */
export function race(entries, { pace, now }) {
  const time = (work) => {
    const start = now();
    work();
    return now() - start;
  };

  const lanes = entries.map((entry) => {
    let runMs = time(entry.check);
    // The check runs the same code, and one this long has warmed it up.
    let spentMs = runMs > pace.budgetMs ? runMs : 0;
    for (let times = 1; spentMs < (entry.warmUpMs ?? pace.warmUpMs); times *= 2) {
      const elapsed = time(() => entry.run(times));
      if (elapsed > 0) runMs = elapsed / times;
      spentMs += elapsed;
    }
    const rounds = Math.max(FEWEST_ROUNDS, Math.min(pace.rounds, Math.floor(pace.budgetMs / runMs)));
    return { entry, rounds, times: Math.ceil(pace.sampleMs / runMs), samples: [] };
  });

  for (let round = 0; round < pace.rounds; round++)
    for (let turn = 0; turn < lanes.length; turn++) {
      // The order reverses each round, so that none always inherits the same garbage.
      const { entry, rounds, times, samples } = lanes[round % 2 ? lanes.length - 1 - turn : turn];
      if (samples.length * pace.rounds > round * rounds) continue;
      samples.push((time(() => entry.run(times)) * 1e6) / times / entry.units);
    }
  return resultsOf(lanes, pace);
}

/** As `race`, for entries whose `check()` and `run()` may be asynchronous. `run` does its work once. */
export async function raceAwaiting(entries, { pace, now }) {
  const sample = async ({ run, units }, leastMs) => {
    const start = now();
    let runs = 0;
    for (; now() - start < leastMs; runs++) await run();
    return ((now() - start) * 1e6) / runs / units;
  };
  for (const entry of entries) {
    await entry.check();
    // Streams and promises are much code, which takes long to be compiled well.
    await sample(entry, pace.warmUpMs * 10);
  }
  const lanes = entries.map((entry) => ({ entry, samples: [] }));
  for (let round = 0; round < pace.rounds; round++)
    for (const { entry, samples } of round % 2 ? lanes.toReversed() : lanes)
      samples.push(await sample(entry, pace.sampleMs * 4));
  return resultsOf(lanes, pace);
}

const resultsOf = (lanes, pace) =>
  Object.fromEntries(
    lanes.map(({ entry, samples }) => [
      entry.name,
      { ...summarise(samples), samples, everyRound: samples.length === pace.rounds },
    ]),
  );
