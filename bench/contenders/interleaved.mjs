// Many streams at once, as an inference server has them: one token for each, step after step.
// As in index.mjs, each contender has a loop of its own, and the check runs the loop that is timed.
import { createParser } from "toolsift";
import { expectSame, outcomeOf, record } from "../outcome.mjs";
import { Floor } from "./floor.mjs";

/** The chunks of each step, where the streams take the replies in turn. */
export const stepsOf = (replies, streams) =>
  replies[0].chunks.map((_, step) =>
    Array.from({ length: streams }, (_, at) => replies[at % replies.length].chunks[step]),
  );

/** `logs` has a list for each stream that is being checked, and is empty in a timed run. */
function stepToolsift(parsers, chunks, logs) {
  let events;
  for (let at = 0; at < parsers.length; at++) {
    events = parsers[at].push(chunks[at]);
    if (at < logs.length) record(logs[at], events);
  }
  return events;
}

function stepFloor(parsers, chunks, logs) {
  let events;
  for (let at = 0; at < parsers.length; at++) {
    events = parsers[at].push(chunks[at]);
    if (at < logs.length) record(logs[at], events);
  }
  return events;
}

export function interleavedEntry({ name, create, step, expectedOf }, replies, steps) {
  function feed(logs) {
    const parsers = Array.from(steps[0], () => create(replies[0].options));
    let last;
    for (const chunks of steps) last = step(parsers, chunks, logs);
    for (const [at, parser] of parsers.entries()) {
      const ending = parser.finish("stop");
      if (at < logs.length) record(logs[at], ending);
    }
    return last;
  }
  return {
    name,
    units: steps.length * steps[0].length,
    check() {
      const logs = replies.map(() => []);
      feed(logs);
      for (const [at, log] of logs.entries())
        expectSame(outcomeOf(log), expectedOf(replies[at]), `Stream ${at} of ${name}`);
    },
    run(times) {
      let last;
      for (let time = 0; time < times; time++) last = feed([]);
      return last;
    },
  };
}

export const PUSH = { name: "push", create: createParser, step: stepToolsift, expectedOf: ({ expected }) => expected };
export const FLOOR = {
  name: "floor",
  create: () => new Floor(),
  step: stepFloor,
  expectedOf: ({ chunks }) => ({ reasoning: "", content: chunks.join(""), calls: [] }),
};

export const interleavedPush = (replies, steps) => interleavedEntry(PUSH, replies, steps);
export const interleavedFloor = (replies, steps) => interleavedEntry(FLOOR, replies, steps);
