// `push` on real generations, one token at a time, with a new parser for each. Most are a short call or a few.
import { feedToolsift, floor } from "../contenders/index.mjs";
import { expectSame, outcomeOf } from "../outcome.mjs";
import { race } from "../race.mjs";
import { loadRecorded, recordedFormats } from "../workloads/recorded.mjs";
import { warmUp } from "./tokens.mjs";

function toolsift(recordings) {
  return {
    name: "toolsift",
    units: recordings.flatMap(({ chunks }) => chunks).length,
    check() {
      for (const [at, { chunks, options, calls }] of recordings.entries()) {
        const log = [];
        feedToolsift(chunks, options, log);
        expectSame(outcomeOf(log).calls, calls, `Recording ${at}`);
      }
    },
    run(times) {
      let last;
      for (let time = 0; time < times; time++)
        for (const { chunks, options } of recordings) last = feedToolsift(chunks, options, null);
      return last;
    },
  };
}

export default async function* recorded(context) {
  await warmUp(context.tokenize);
  for (const format of recordedFormats().filter(context.wants)) {
    const recordings = await loadRecorded(format, context.tokenize);
    const entries = [toolsift(recordings), floor({ chunks: recordings.flatMap(({ chunks }) => chunks) })];
    yield { name: format, unit: "ns a token", results: race(entries, context) };
  }
}
