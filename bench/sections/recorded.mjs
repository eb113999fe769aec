// `push` on real generations, one token at a time, with a new parser for each. Most are a short call or a few.
import assert from "node:assert/strict";
import { outcomeOfParts, withoutPlumbing } from "../contenders/ai-sdk-tool.mjs";
import { feedPeer, feedPlainHermes, feedToolsift, floor, forPeer, peerReads } from "../contenders/index.mjs";
import { expectSame, outcomeOf } from "../outcome.mjs";
import { race } from "../race.mjs";
import { loadRecorded, recordedFormats } from "../workloads/recorded.mjs";
import { warmUp } from "./tokens.mjs";

/** `read` turns what `feed` logged into an outcome, and `prepare` gives a recording as the contender takes it. */
const CONTENDERS = [
  { name: "toolsift", reads: () => true, feed: feedToolsift, read: outcomeOf },
  { name: "plain JS", reads: (format) => format === "hermes", feed: feedPlainHermes, read: outcomeOf },
  { name: "peer", reads: peerReads, feed: feedPeer, read: outcomeOfParts, prepare: forPeer },
];

function callsIn(recording, { feed, read, prepare = (same) => same }) {
  const { chunks, options } = prepare(recording);
  const log = [];
  feed(chunks, options, log);
  return read(log).calls;
}

/** Others do not coerce values to their schemas as toolsift does, so only names and keys are compared. */
function findsCalls(recording, contender) {
  const outline = (calls) => JSON.stringify(calls.map(({ name, input }) => [name, Object.keys(input).sort()]));
  try {
    return outline(callsIn(recording, contender)) === outline(recording.calls);
  } catch {
    return false;
  }
}

function entryOf(contender, recordings, units) {
  const { name, feed, prepare } = contender;
  const prepared = prepare ? recordings.map(prepare) : recordings;
  return {
    name,
    units,
    warmUpMs: 400,
    check: () => assert.ok(recordings.every((each) => findsCalls(each, contender))),
    run(times) {
      let last;
      for (let time = 0; time < times; time++)
        for (const { chunks, options } of prepared) last = feed(chunks, options, null);
      return last;
    },
  };
}

/** toolsift must read every recording. The race is on those that all the others read too. */
function rowOf(format, all, context) {
  const contenders = CONTENDERS.filter(({ reads }) => reads(format));
  for (const [at, each] of all.entries()) expectSame(callsIn(each, CONTENDERS[0]), each.calls, `Recording ${at}`);
  const recordings = all.filter((each) => contenders.every((contender) => findsCalls(each, contender)));
  const chunks = recordings.flatMap((each) => each.chunks);
  const entries = [...contenders.map((contender) => entryOf(contender, recordings, chunks.length)), floor({ chunks })];
  return {
    name: `${format}, ${recordings.length} of ${all.length}`,
    unit: "ns a token",
    results: race(entries, context),
  };
}

export default async function* recorded(context) {
  await warmUp(context.tokenize);
  for (const format of recordedFormats().filter(context.wants)) {
    const recordings = await loadRecorded(format, context.tokenize);
    yield withoutPlumbing(() => rowOf(format, recordings, context));
  }
}
