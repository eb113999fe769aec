// The model outputs that are measured. Each is written from a reply, which is what a parser must give back.
import { WRITERS } from "./markup.mjs";
import { chinese, picker, prose, sourceCode } from "./text.mjs";
import { TOOLS } from "./tools.mjs";

export const FORMATS = Object.keys(WRITERS);
export const ARGUMENT_SIZES = { "4 KB": 4e3, "40 KB": 4e4, "400 KB": 4e5, "4 MB": 4e6 };
export const CROWDS = ["prose", "mixed"];

const CITIES = ["Oslo", "San Francisco", "Nairobi", "Buenos Aires", "Tokyo", "Cape Town", "Lisbon", "New Delhi"];
const weather = (city, at) => ({ name: "get_weather", input: { city, days: at + 1 } });
const file = (length, seed) => ({
  name: "write_file",
  input: { path: "src/store.js", content: sourceCode(length, seed) },
});

const REPLIES = {
  prose: () => ({ content: prose(40_000, 1) }),
  reasoning: () => ({ reasoning: prose(40_000, 2), content: prose(400, 3) }),
  Chinese: () => ({ content: chinese(15_000, 4) }),
  "short call": () => ({ calls: [weather("San Francisco", 2)] }),
  "parallel calls": () => ({ calls: CITIES.map(weather) }),
  ...Object.fromEntries(
    Object.entries(ARGUMENT_SIZES).map(([size, length]) => [`code ${size}`, () => ({ calls: [file(length, 5)] })]),
  ),
};

function written(format, { reasoning = "", content = "", calls = [] }) {
  const expected = { reasoning, content, calls };
  return { options: { format, tools: TOOLS }, expected, text: WRITERS[format](expected) };
}

/** Every output in every format, but that models which write Python calls have no reasoning markup. */
export const WORKLOADS = FORMATS.flatMap((format) =>
  Object.keys(REPLIES).map((kind) => ({ name: `${format} ${kind}`, format, kind })),
).filter(({ name }) => name !== "pythonic reasoning");

/** A workload's `text`, the parser's `options` for it, and the `expected` outcome. */
export const write = ({ format, kind }) => written(format, REPLIES[kind]());

/** The workload written out, with its tokens as `chunks`. */
export async function load(workload, tokenize) {
  const output = write(workload);
  const [chunks] = await tokenize([output.text]);
  return { ...workload, ...output, chunks };
}

/**
 * `count` different hermes replies, each cut in its closing prose to `length` tokens. Mixed ones reason and write a
 * file first, at lengths of their own, so that neighbouring streams are in different states.
 */
export async function loadCrowd({ name, count, length }, tokenize) {
  const outputs = Array.from({ length: count }, (_, seed) => {
    const pick = picker(seed);
    const part = () => Math.round(length * pick([0.3, 0.6, 0.9, 1.2, 1.5]));
    const opening = name === "mixed" ? { reasoning: prose(part(), seed + count), calls: [file(part(), seed)] } : {};
    return written("hermes", { ...opening, content: prose(length * 6, seed) });
  });
  const tokens = await tokenize(outputs.map(({ text }) => text));
  return outputs.map(({ options, expected }, at) => {
    const cut = tokens[at].slice(length).join("").length;
    const content = expected.content.slice(0, expected.content.length - cut);
    return { options, expected: { ...expected, content }, chunks: tokens[at].slice(0, length) };
  });
}

/** Cuts text into pieces of `size` UTF-16 units, each a flat string of its own, as a network read would be. */
export function piecesOf(text, size) {
  const pieces = [];
  for (let at = 0; at < text.length; at += size) pieces.push(text.slice(at, at + size));
  return JSON.parse(JSON.stringify(pieces));
}
