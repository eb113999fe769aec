// Each contender as an entry in a race: it makes a parser, pushes every chunk, and finishes.
//
// The loops are alike on purpose. One shared loop would see every contender at its call site, and inline none.
// Each returns the last thing that it got, so that any event may escape, and none is optimised away.
// The check runs the very loop that is timed, with a `log` to fill.
import { createParser } from "toolsift";
import { expectSame, outcomeOf, record } from "../outcome.mjs";
import { asSdkTools, outcomeOfParts, PROTOCOLS, withoutPlumbing } from "./ai-sdk-tool.mjs";
import { Floor } from "./floor.mjs";
import { PlainHermes } from "./plain-hermes.mjs";

export function feedToolsift(chunks, options, log) {
  const parser = createParser(options);
  let events;
  for (let at = 0; at < chunks.length; at++) {
    events = parser.push(chunks[at]);
    if (log !== null) record(log, events);
  }
  const ending = parser.finish("stop");
  if (log !== null) record(log, ending);
  return events ?? ending;
}

function feedFloor(chunks, _options, log) {
  const parser = new Floor();
  let events;
  for (let at = 0; at < chunks.length; at++) {
    events = parser.push(chunks[at]);
    if (log !== null) record(log, events);
  }
  const ending = parser.finish();
  if (log !== null) record(log, ending);
  return events ?? ending;
}

export function feedPlainHermes(chunks, options, log) {
  const parser = new PlainHermes(options.tools);
  let events;
  for (let at = 0; at < chunks.length; at++) {
    events = parser.push(chunks[at]);
    if (log !== null) record(log, events);
  }
  const ending = parser.finish();
  if (log !== null) record(log, ending);
  return events ?? ending;
}

export function feedPeer(parts, { protocol, tools }, log) {
  const { transformer } = protocol.createStreamParser({ tools });
  let last;
  const controller = {
    enqueue(part) {
      last = part;
      if (log !== null) record(log, [part]);
    },
  };
  for (let at = 0; at < parts.length; at++) transformer.transform(parts[at], controller);
  transformer.flush?.(controller);
  return last;
}

/** `read` turns the log into what is `expected`. */
export function feedingEntry(name, feed, { chunks, options, expected }, read) {
  return {
    name,
    units: chunks.length,
    check() {
      const log = [];
      feed(chunks, options, log);
      expectSame(read(log), expected, `The output of ${name}`);
    },
    run(times) {
      let last;
      for (let time = 0; time < times; time++) last = feed(chunks, options, null);
      return last;
    },
  };
}

export const toolsift = (workload) => feedingEntry("toolsift", feedToolsift, workload, outcomeOf);

export const plainHermes = (workload) => feedingEntry("plain JS", feedPlainHermes, workload, outcomeOf);

export const floor = ({ chunks }) =>
  feedingEntry("floor", feedFloor, { chunks, expected: chunks.join("") }, (events) => outcomeOf(events).content);

export const peerReads = (format) => format in PROTOCOLS;

/** A workload with its chunks and options as the peer takes them. */
export const forPeer = ({ chunks, options, ...rest }) => ({
  ...rest,
  chunks: [...chunks.map((delta) => ({ type: "text-delta", id: "0", delta })), { type: "finish" }],
  options: { protocol: PROTOCOLS[options.format], tools: asSdkTools(options.tools) },
});

export function peer({ chunks, options, expected }) {
  const { name, check, run } = feedingEntry("peer", feedPeer, forPeer({ chunks, options, expected }), outcomeOfParts);
  return {
    name,
    units: chunks.length,
    // It is much code, which takes long to be compiled well.
    warmUpMs: 400,
    check: () => withoutPlumbing(check),
    run: (times) => withoutPlumbing(() => run(times)),
  };
}
