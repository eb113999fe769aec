// Times contenders against each other. Each is checked first, and they take turns in short rounds, so that whatever
// else the machine does falls on all of them alike.

/** `budgetMs` bounds one contender's share of a race: a slow one sits out some rounds, down to `fewestRounds`. */
export const PACES = {
  full: { warmUpMs: 40, sampleMs: 5, rounds: 31, fewestRounds: 3, budgetMs: 1500 },
  quick: { warmUpMs: 15, sampleMs: 2, rounds: 11, fewestRounds: 3, budgetMs: 300 },
};

/** The median, and the interquartile range as a share of it. */
export function summarise(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const quantile = (share) => sorted[Math.round(share * (sorted.length - 1))];
  return { value: quantile(0.5), spread: (quantile(0.75) - quantile(0.25)) / quantile(0.5), samples: sorted.length };
}

/**
 * An entry is `{ name, units, check(), run(times) }`: `check` throws if the output is wrong, and `run` does `units` of
 * work `times` over. Returns the nanoseconds that a unit takes, by name.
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
    for (let times = 1; spentMs < pace.warmUpMs; times *= 2) {
      const elapsed = time(() => entry.run(times));
      if (elapsed > 0) runMs = elapsed / times;
      spentMs += elapsed;
    }
    const rounds = Math.max(pace.fewestRounds, Math.min(pace.rounds, Math.floor(pace.budgetMs / runMs)));
    return { entry, rounds, times: Math.ceil(pace.sampleMs / runMs), samples: [] };
  });

  for (let round = 0; round < pace.rounds; round++)
    for (let turn = 0; turn < lanes.length; turn++) {
      // The order reverses each round, so that none always inherits the same garbage.
      const { entry, rounds, times, samples } = lanes[round % 2 ? lanes.length - 1 - turn : turn];
      if (samples.length * pace.rounds > round * rounds) continue;
      samples.push((time(() => entry.run(times)) * 1e6) / times / entry.units);
    }
  return Object.fromEntries(lanes.map(({ entry, samples }) => [entry.name, summarise(samples)]));
}
