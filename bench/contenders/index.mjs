// Each contender as an entry in a race: it makes a parser, pushes every chunk, and finishes.
//
// The loops are alike on purpose. One shared loop would see every contender at its call site, and inline none.
// Each stores what it gets in `kept`, so that no event is optimised away. A timed run's `mask` folds `kept` into a few
// slots; the check runs the very same loop and keeps everything.
import { createParser } from "toolsift";
import { expectSame, outcomeOf } from "../outcome.mjs";
import { asSdkTools, outcomeOfParts, PROTOCOLS, withoutPlumbing } from "./ai-sdk-tool.mjs";
import { Floor } from "./floor.mjs";
import { PlainHermes } from "./plain-hermes.mjs";

const SLOTS = 8;

export function feedToolsift(chunks, options, kept, mask) {
  const parser = createParser(options);
  for (let at = 0; at < chunks.length; at++) kept[at & mask] = parser.push(chunks[at]);
  kept[chunks.length & mask] = parser.finish("stop");
}

function feedFloor(chunks, _options, kept, mask) {
  const parser = new Floor();
  for (let at = 0; at < chunks.length; at++) kept[at & mask] = parser.push(chunks[at]);
  kept[chunks.length & mask] = parser.finish();
}

function feedPlainHermes(chunks, _options, kept, mask) {
  const parser = new PlainHermes();
  for (let at = 0; at < chunks.length; at++) kept[at & mask] = parser.push(chunks[at]);
  kept[chunks.length & mask] = parser.finish();
}

function feedPeer(parts, { protocol, tools }, kept, mask) {
  const { transformer } = protocol.createStreamParser({ tools });
  let count = 0;
  const controller = {
    enqueue(part) {
      kept[count++ & mask] = part;
    },
  };
  for (let at = 0; at < parts.length; at++) transformer.transform(parts[at], controller);
  transformer.flush?.(controller);
}

/** `read` turns all that was kept into what is `expected`. */
export function feedingEntry(name, feed, { chunks, options, expected }, read) {
  return {
    name,
    units: chunks.length,
    check() {
      const kept = [];
      feed(chunks, options, kept, -1);
      expectSame(read(kept.flat()), expected, `The output of ${name}`);
    },
    run(times) {
      const kept = new Array(SLOTS).fill(null);
      for (let time = 0; time < times; time++) feed(chunks, options, kept, SLOTS - 1);
      return kept;
    },
  };
}

export const toolsift = (workload) => feedingEntry("toolsift", feedToolsift, workload, outcomeOf);

export const plainHermes = (workload) => feedingEntry("plain JS", feedPlainHermes, workload, outcomeOf);

export const floor = ({ chunks }) =>
  feedingEntry("floor", feedFloor, { chunks, expected: chunks.join("") }, (events) => outcomeOf(events).content);

export const peerReads = (format) => format in PROTOCOLS;

export function peer({ chunks, options, expected }) {
  const parts = [...chunks.map((delta) => ({ type: "text-delta", id: "0", delta })), { type: "finish" }];
  const setUp = { protocol: PROTOCOLS[options.format], tools: asSdkTools(options.tools) };
  const { name, check, run } = feedingEntry(
    "peer",
    feedPeer,
    { chunks: parts, options: setUp, expected },
    outcomeOfParts,
  );
  return {
    name,
    units: chunks.length,
    check: () => withoutPlumbing(check),
    run: (times) => withoutPlumbing(() => run(times)),
  };
}
