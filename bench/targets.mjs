// The project's targets, each judged by its worst row.
import { ratio } from "./race.mjs";

const TEXT = / (prose|reasoning|Chinese)/;

/** A figure is one contender's value, or its ratio to another's in the same race. */
const target = (label, section, rows, [contender, against], bound) => ({
  label,
  section,
  rows,
  contender,
  against,
  ...bound,
});

const TURNS = ["toolsift", "floor"];

const TARGETS = [
  target("Two turns over the floor", "turn", /^125 KB.*turns/, TURNS, { most: 1.5 }),
  target("The same with strict tools", "turn", /^strict.*turns/, TURNS, { most: 1.7 }),
  target("The same with 400 KB, or gpt-oss's template", "turn", /^(400 KB|gpt-oss).*turns/, TURNS, { most: 2.1 }),
  target("Two turns over @musistudio/llms", "turn", /turns/, ["toolsift", "llms"], { most: 0.6 }),
  target("relay over a byte pipe, prose", "relay", /prose/, ["relay", "byte pipe"], { most: 0.9 }),
  target("relay over a byte pipe, a held call", "relay", /call/, ["relay", "byte pipe"], { most: 0.7 }),
  target("Transcoder's lead by hand, real generations", "transcoder", /recorded.* 1 frame/, ["by hand", "transcoder"], {
    least: 3.3,
  }),
  target("Lead on the peer, real generations", "recorded", /hermes/, ["peer", "toolsift"], { least: 10 }),
  target("push over the floor, text and reasoning", "tokens", TEXT, ["toolsift", "floor"], { most: 2 }),
  target("Lead on the peer, prose", "tokens", /prose/, ["peer", "toolsift"], { least: 1.5 }),
  target("Lead on the peer, 4 KB", "tokens", / 4 KB/, ["peer", "toolsift"], { least: 200 }),
  target("Lead on the peer, 40 KB", "tokens", / 40 KB/, ["peer", "toolsift"], { least: 3000 }),
  target("parse over JSON.parse, a 400 KB JSON call", "whole", /hermes/, ["toolsift", "JSON.parse"], { most: 1 }),
  target("A token at 400 KB over 4 KB (level: within a tenth)", "scaling", /./, ["400 KB", "4 KB"], { most: 1.1 }),
  target("A token at 4 MB over 4 KB", "scaling", /./, ["4 MB", "4 KB"], { most: 1.3 }),
  target("10,000 streams over one", "streams", /./, ["10,000", "one"], { most: 1.5 }),
  target("Bytes for each idle stream", "idle", /./, ["total"], { most: 1000 }),
  target("Create and finish, 50 tools, over 100 floor tokens", "creation", /./, ["50 tools", "100 floor tokens"], {
    most: 1,
  }),
  target("Batch over push", "batch", /./, ["batch", "push"], { most: 1 }),
  target("Batch over the floor", "batch", /./, ["batch", "floor"], { most: 1 }),
  target("Byte batch over push", "bytes", /./, ["byte batch", "push"], { most: 1 }),
  target("Byte batch over the floor", "bytes", /./, ["byte batch", "floor"], { most: 1 }),
  target("A batch of ids over the floor with a table of strings", "ids", /./, ["batch", "floor"], { most: 0.6 }),
  target("Every format, KB gzipped", "size", /every format/, ["gzipped"], { most: 70 }),
  target("Hostile output, cost at ten times the size", "hostile", /./, ["400 KB", "40 KB"], { most: 15 }),
  target("MB left after long service", "service", /./, ["left"], { most: 32 }),
  target("Transcoder's lead by hand, 1 frame a read", "transcoder", / to .* 1 frame/, ["by hand", "transcoder"], {
    least: 8,
  }),
  target("Transcoder's lead by hand, 16 frames", "transcoder", / to .* 16 frames/, ["by hand", "transcoder"], {
    least: 15,
  }),
  target("Transcoder's lead on plain JS, 1 frame a read", "transcoder", / 1 frame/, ["plain JS", "transcoder"], {
    least: 1.5,
  }),
  target("Transcoder's lead on plain JS, 16 frames", "transcoder", / 16 frames/, ["plain JS", "transcoder"], {
    least: 3,
  }),
  target("respond over a web stream that passes bytes through", "respond", /./, [/^respond/, "TransformStream"], {
    most: 1.3,
  }),
  target("The gateway's CPU over a byte pipe's", "gateway", /200 streams/, ["gateway", "pipe"], { most: 1.4 }),
  target("MB held for 2,000 streams", "gateway", /2,000 streams/, ["held"], { most: 79 }),
  target("The differ's lead on each peer", "json", /KB/, [/^(?!toolsift)/, "toolsift"], { least: 5 }),
  target("The differ at 4 MB over 4 KB", "json", /by size/, ["4 MB", "4 KB"], { most: 1.3 }),
  target("partialArguments after many keys, over one key", "partial", /./, [/,000 keys/, "1 key"], { most: 30 }),
];

/** A contender given as a pattern stands for each one that matches. */
function figuresOf({ name, results }, contender, against) {
  if (against && !(against in results)) return [];
  const isPattern = contender instanceof RegExp;
  return Object.keys(results)
    .filter((key) => (isPattern ? contender.test(key) : key === contender))
    .map((key) => ({
      name: isPattern ? `${key}, ${name}` : name,
      value: against ? ratio(results[key], results[against]) : results[key].value,
    }));
}

/** Targets for which no row was measured are left out. */
export function judge(rows) {
  return TARGETS.flatMap(({ label, section, rows: pattern, contender, against, most, least }) => {
    const figures = rows
      .filter((row) => row.section === section && pattern.test(row.name))
      .flatMap((row) => figuresOf(row, contender, against))
      .sort((a, b) => (least ? a.value - b.value : b.value - a.value));
    if (figures.length === 0) return [];
    const missedBy = figures.filter(({ value }) => !(least ? value >= least : value <= most)).map(({ name }) => name);
    return { label, most, least, met: missedBy.length === 0, missedBy, figures };
  });
}
