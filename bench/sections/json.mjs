// The JSON differ beside three other partial-JSON parsers. Each keeps a current value after every token.
import assert from "node:assert/strict";
import { JSONParser } from "@streamparser/json";
import { parse as parseRiver } from "jsonriver";
import { parse as parsePartial } from "partial-json";
import { createJsonDiffer } from "toolsift/json";
import { raceAwaiting } from "../race.mjs";
import { ARGUMENT_SIZES } from "../workloads/index.mjs";

const words = "amber birch cedar delta ember fjord grove haven inlet juniper kestrel".split(" ");
const word = (n) => words[n % words.length];

/** Each is JSON text: a head, 4 KB of numbered parts that are repeated to reach a size, and a tail. */
const WORKLOADS = {
  "long string": {
    head: '{"path": "src/cache.js", "content": "',
    part: (n) =>
      JSON.stringify(
        `// Returns the ${word(n)} entry, or an empty one if the cache has forgotten it.\n` +
          `export function get${n}(key) {\n  return store.get("${word(n * 3)}-" + key) ?? { hits: 0 };\n}\n\n`,
      ).slice(1, -1),
    tail: '"}',
  },
  "small objects": {
    head: '{"items": [',
    part: (n) =>
      `{"id": ${n * 37}, "name": "${word(n)} ${word(n * 7 + 2)}", "price": ${(n * 1.37 + 0.5).toFixed(2)}, ` +
      `"active": ${n % 3 > 0}, "tags": ["${word(n * 3)}", "${word(n * 5 + 1)}"]}, `,
    tail: "null]}",
  },
};

/** Keeps each push's result alive, so that the compiler cannot drop the work of making it. */
export let sink;

const toolsift = {
  name: "toolsift",
  run(tokens) {
    const json = createJsonDiffer();
    for (const token of tokens) sink = json.push(token);
    json.finish();
    return json.value;
  },
};

/** Past 40 KB, only whether our own cost stays flat is in question. */
const PEERS = [
  {
    name: "jsonriver",
    largestSize: 4e4,
    async run(tokens) {
      // Its input must be asynchronous. This is the cheapest such source, well below an async generator.
      let at = 0;
      const next = () => Promise.resolve({ done: at === tokens.length, value: tokens[at++] });
      for await (const value of parseRiver({ [Symbol.asyncIterator]: () => ({ next }) })) sink = value;
      return sink;
    },
  },
  {
    name: "@streamparser/json",
    largestSize: 4e4,
    run(tokens) {
      const parser = new JSONParser({ emitPartialTokens: true, emitPartialValues: true });
      parser.onValue = ({ value }) => {
        sink = value;
      };
      for (const token of tokens) parser.write(token);
      return sink;
    },
  },
  {
    name: "partial-json",
    // It is quadratic: 40 KB of small objects would take it many seconds a round.
    largestSize: 4e3,
    run(tokens) {
      let text = "";
      for (const token of tokens) {
        text += token;
        sink = parsePartial(text);
      }
      return sink;
    },
  },
];

async function tokensOf(tokenize, { head, part, tail }, size) {
  let body = "";
  for (let n = 0; body.length < 4e3; n++) body += part(n);
  const [first, middle, last] = await tokenize([head, body, tail]);
  return [first, ...Array(Math.round(size / body.length)).fill(middle), last].flat();
}

const entryOf = ({ name, run }, tokens) => ({
  name,
  units: tokens.length,
  check: async () => assert.deepEqual(await run(tokens), JSON.parse(tokens.join("")), name),
  run: () => run(tokens),
});

export default async function* json(context) {
  const row = async (name, entries) => ({ name, unit: "ns a token", results: await raceAwaiting(entries, context) });
  for (const [title, workload] of Object.entries(WORKLOADS)) {
    const bySize = [];
    for (const [label, size] of Object.entries(ARGUMENT_SIZES)) {
      const tokens = await tokensOf(context.tokenize, workload, size);
      const entries = [toolsift, ...PEERS.filter(({ largestSize }) => size <= largestSize)].map((contender) =>
        entryOf(contender, tokens),
      );
      bySize.push({ ...entries[0], name: label });
      if (entries.length > 1 && context.wants(`${title}, ${label}`)) yield await row(`${title}, ${label}`, entries);
    }
    if (context.wants(`${title}, by size`)) yield await row(`${title}, by size`, bySize);
  }
}
