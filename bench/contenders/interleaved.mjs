// Many streams at once, as an inference server has them: one token for each, step after step.
// As in index.mjs, each contender has a loop of its own, and the check runs the loop that is timed.
import { createParser } from "toolsift";
import { expectSame, outcomeOf } from "../outcome.mjs";
import { Floor } from "./floor.mjs";

const SLOTS = 8;

/** The chunks of each step, where the streams take the replies in turn. */
export const stepsOf = (replies, streams) =>
  replies[0].chunks.map((_, step) =>
    Array.from({ length: streams }, (_, at) => replies[at % replies.length].chunks[step]),
  );

/** `logs` has a list for each stream that is being checked, and is empty in a timed run. */
function stepToolsift(steps, options, kept, logs) {
  const parsers = steps[0].map(() => createParser(options));
  for (const chunks of steps)
    for (let at = 0; at < parsers.length; at++) {
      const events = parsers[at].push(chunks[at]);
      kept[at & (SLOTS - 1)] = events;
      if (at < logs.length) logs[at].push(...events);
    }
  return parsers.map((parser) => parser.finish("stop"));
}

function stepFloor(steps, _options, kept, logs) {
  const parsers = steps[0].map(() => new Floor());
  for (const chunks of steps)
    for (let at = 0; at < parsers.length; at++) {
      const events = parsers[at].push(chunks[at]);
      kept[at & (SLOTS - 1)] = events;
      if (at < logs.length) logs[at].push(...events);
    }
  return parsers.map((parser) => parser.finish());
}

function entry(name, step, replies, steps, expectedOf) {
  const feed = (logs) => step(steps, replies[0].options, new Array(SLOTS).fill(null), logs);
  return {
    name,
    units: steps.length * steps[0].length,
    check() {
      const logs = replies.map(() => []);
      const endings = feed(logs);
      for (const [at, log] of logs.entries())
        expectSame(outcomeOf([...log, ...endings[at]]), expectedOf(replies[at]), `Stream ${at} of ${name}`);
    },
    run(times) {
      for (let time = 0; time < times; time++) feed([]);
    },
  };
}

export const interleavedPush = (replies, steps) =>
  entry("push", stepToolsift, replies, steps, ({ expected }) => expected);

export const interleavedFloor = (replies, steps) =>
  entry("floor", stepFloor, replies, steps, ({ chunks }) => ({ reasoning: "", content: chunks.join(""), calls: [] }));
