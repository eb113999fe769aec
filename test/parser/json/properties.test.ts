import assert from "node:assert/strict";
import fc from "fast-check";
import { createJsonDiffer } from "toolsift/json";
import { test } from "vitest";
import { bytesOf, Replay, read } from "./support";

const SETTINGS = { seed: 5, numRuns: 400 };

const escapeUnit = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const texts = fc
  .tuple(fc.jsonValue({ stringUnit: "binary", maxDepth: 4 }), fc.boolean(), fc.constantFrom(0, 1))
  .map(([value, escapes, indent]) => {
    const text = JSON.stringify(value, null, indent);
    return escapes ? text.replace(/[^\n -~]/g, escapeUnit) : text;
  });
const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });

function split(input, lengths) {
  const chunks = [];
  for (let at = 0; at < input.length; at += chunks.at(-1).length)
    chunks.push(input.slice(at, at + lengths[chunks.length % lengths.length]));
  return chunks;
}

test("after each push, the patches rebuild the value, and nothing handed out earlier has changed", () => {
  const property = fc.property(texts, sizes, fc.boolean(), (text, lengths, asBytes) => {
    const json = createJsonDiffer();
    const replay = new Replay();
    const handedOut = [];
    for (const chunk of split(asBytes ? bytesOf(text) : text, lengths)) {
      const patches = json.push(chunk);
      replay.apply(patches);
      assert.deepEqual(replay.value, json.value);
      assert.deepEqual(json.snapshot(), json.value);
      for (const { text, value } of patches) assert.doesNotMatch(String(text ?? value), /\p{Cs}/u);
      for (const thing of [patches, json.snapshot()]) handedOut.push([thing, structuredClone(thing)]);
    }
    const { patches, status } = json.finish();
    replay.apply(patches);
    assert.deepEqual([status, replay.open], ["complete", []]);
    assert.deepEqual([json.value, replay.value, json.snapshot()], Array(3).fill(JSON.parse(text)));
    for (const [thing, copy] of handedOut) assert.deepEqual(thing, copy);
  });
  fc.assert(property, SETTINGS);
});

test("a cut anywhere inside brackets is truncated", () => {
  const property = fc.property(texts, sizes, fc.nat(), fc.boolean(), (text, lengths, cut, repair) => {
    const start = `[${text}`.slice(0, cut % (text.length + 2));
    assert.equal(read(split(start, lengths), { repair }).status, "truncated");
  });
  fc.assert(property, SETTINGS);
});

test("damaged text is complete just when JSON.parse takes it, and chunking never matters", () => {
  const damage = fc.constantFrom("", ..."{}[]\",:\\'-.e0u \n", "\ud800", "\udc00", "True", "null");
  const property = fc.property(texts, sizes, fc.nat(), damage, fc.nat(2), (valid, lengths, place, insert, drop) => {
    const at = place % (valid.length + 1);
    const text = valid.slice(0, at) + insert + valid.slice(at + drop);
    for (const repair of [false, true])
      assert.deepEqual(read(split(text, lengths), { repair }), read([text], { repair }));
    let expected: unknown;
    try {
      expected = JSON.parse(text);
    } catch {}
    const { status, value } = read([text]);
    assert.deepEqual(status === "complete" ? value : undefined, expected);
  });
  fc.assert(property, { ...SETTINGS, numRuns: 1500 });
});

test("numbers of any length are read exactly", () => {
  const numbers = fc.stringMatching(/^-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,17})?([eE][+-]?[0-9]{1,3})?$/, { size: "+1" });
  const property = fc.property(fc.array(numbers), sizes, (items, lengths) => {
    const text = `[${items}]`;
    assert.deepEqual(read(split(text, lengths)).value, JSON.parse(text));
  });
  fc.assert(property, SETTINGS);
});
