import { describe, expect, test } from "vitest";
import { corpus } from "../../fuzz/corpus.mjs";
import { checkOutput, engine, parseAudited } from "../../fuzz/engine.mjs";
import { Random } from "../../fuzz/random.mjs";
import { casesIn } from "../support/cases.ts";

test.each([{}, { lenient: true }])("every character of every written case is accounted for, with %j", (more) => {
  const random = new Random(1);
  for (const { id, input, options, finish } of casesIn("test/cases").filter(({ input }) => input.length < 5000))
    expect(() => checkOutput({ input, options: { ...options, ...more }, finish }, random), id).not.toThrow();
});

const isCall = ({ type }) => type === "tool-call";

/** Each returns the damaged segments, or nothing if the result has no such part. */
const DAMAGES = {
  "text deleted": (segments) => !segments.every(isCall) && segments.filter(isCall),
  "arguments emptied": (segments) =>
    segments.some((each) => isCall(each) && /[^{}[\]":,]/.test(each.arguments)) &&
    segments.map((each) => (isCall(each) ? { ...each, arguments: each.status === "malformed" ? "{" : "{}" } : each)),
  "a character doubled": (segments, random) => {
    const at = random.below(segments.length);
    const field = random.pick(["text", "arguments", "raw", "name"].filter((name) => segments[at][name]));
    const text = segments[at][field];
    const place = random.below(text.length);
    return segments.with(at, { ...segments[at], [field]: text.slice(0, place + 1) + text.slice(place) });
  },
};

const RESULTS_A_FORMAT = 60;

describe("a result that holds a call, damaged on purpose", () => {
  const tallies = Object.fromEntries(Object.keys(DAMAGES).map((name) => [name, new Map()]));
  for (const entry of corpus) {
    const random = new Random(2);
    for (let results = 0; results < RESULTS_A_FORMAT; ) {
      const { segments, check } = parseAudited(engine.make(random, entry));
      if (!segments.some(isCall)) continue;
      results++;
      check(segments);
      for (const [name, damage] of Object.entries(DAMAGES)) {
        const damaged = damage(segments, random);
        const tally = tallies[name].get(entry.format.name) ?? { tried: 0, caught: 0 };
        tallies[name].set(entry.format.name, tally);
        if (!damaged) continue;
        tally.tried++;
        try {
          check(damaged);
        } catch {
          tally.caught++;
        }
      }
    }
  }

  // What may escape is a doubled bracket or digit where the input is ambiguous, as in the name `step2` with a counter.
  test.each([
    ["text deleted", 1],
    ["arguments emptied", 1],
    ["a character doubled", 0.9],
  ])("is caught in every format: %s", (name, leastShare) => {
    const rows = [...tallies[name]];
    const total = (field) => rows.reduce((sum, [, tally]) => sum + tally[field], 0);
    const misses = rows
      .filter(([, { tried, caught }]) => caught < tried)
      .map(([format, { tried, caught }]) => `${format} ${caught}/${tried}`);
    console.log(
      `${name}: caught ${total("caught")} of ${total("tried")} in ${rows.length} formats. ${misses.join(", ")}`,
    );
    expect(rows.filter(([, { tried, caught }]) => tried === 0 || caught < tried * leastShare)).toEqual([]);
  });
});
