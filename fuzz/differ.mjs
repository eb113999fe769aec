// The differ agrees with JSON.parse, and with itself however the text is split. Its patches rebuild its value.
import assert from "node:assert/strict";
import { mutate } from "./mutate.mjs";
import { createJsonDiffer } from "./product.mjs";

const VALUES = [
  '{"city": "Tokyo", "days": 14, "metric": true, "note": null}',
  '[{"id": 1, "tags": ["a", "b"]}, {"id": 2, "tags": []}, {"id": 3, "tags": [{}]}]',
  '{\n\t"a": {"b": [[], [false]]},\r\n\t"a": "again", "__proto__": {"": 0}, "7": 1\n}\n',
  "[0, -0, 0.1, -12.50, 1e3, 2E-7, 1e+400, 9007199254740993, 123456789.123456789]",
  String.raw`{"k\u00e9y\n": "\"\\\/\b\f\n\r\t \ud83c\udf31 \ud83c \udf31 é語🌱"}`,
  JSON.stringify({ code: 'function greet(name) {\n  return "Hello, " + name + "! 🌱";\n}\n'.repeat(3) }),
  '"text"',
  "-1.5e3",
  "null",
  "{'a': True, b: None, 'c': [False, 'it\\'s',],}",
  '{"line": "one\ntwo", "path": "C:\\Users"}}',
];
const TOKENS = [...'{}[],:"', '"a": ', '"id"', "true", "null", "\\u", "\\ud83c", "\\udf31"];
/** Above the depth that an input can reach, so that JSON.parse and the differ accept the same texts. */
const NO_NESTING_LIMIT = 10_000;

/** Applies patches as a client would, and holds that none touches a finished value. */
function replay(patches) {
  const root = { members: new Map() };
  for (const patch of patches) {
    const path = ["root", ...patch.path];
    const key = path.pop();
    const parent = path.reduce((node, step) => node.members.get(step), root);
    assert.ok(!parent.done, "a patch reaches into a finished value");
    if (patch.op === "add") {
      parent.members.set(key, { value: patch.value, members: new Map() });
      continue;
    }
    const node = parent.members.get(key);
    assert.ok(!node.done, "a patch changes a finished value");
    if (patch.op === "append") node.value += patch.text;
    else node.done = true;
  }
  return root.members.get("root");
}

function built({ value, members }) {
  if (typeof value !== "object" || value === null) return value;
  assert.equal(Object.keys(value).length, 0, "an added container is not empty");
  const entries = [...members].map(([key, member]) => [key, built(member)]);
  if (!Array.isArray(value)) return Object.fromEntries(entries);
  const items = [];
  for (const [index, item] of entries) items[index] = item;
  return items;
}

/** Flat, since a value can be nested more deeply than `deepEqual` can follow. */
function rowsOf(value) {
  const rows = [value];
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    if (typeof row !== "object" || row === null) continue;
    rows[at] = Array.isArray(row) ? [row.length] : Object.keys(row);
    rows.push(...Object.values(row));
  }
  return rows;
}

function outcomeOf(chunks, { repair, nesting, reason }) {
  const json = createJsonDiffer({ repair, limits: { nesting } });
  const pushed = chunks.flatMap((chunk) => json.push(chunk));
  const { patches, ...result } = json.finish(reason);
  const replayed = replay([...pushed, ...patches]);
  const value = rowsOf(json.value);
  assert.deepEqual(rowsOf(replayed && built(replayed)), value);
  assert.deepEqual(rowsOf(json.snapshot()), value);
  if (result.status === "complete") assert.ok(replayed.done, "a complete value has no done patch");
  return { ...result, value };
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const differ = {
  make: (random) => ({
    input: mutate(random, random.pick(VALUES), TOKENS, VALUES),
    repair: random.oneIn(2),
    nesting: random.oneIn(8) ? 2 : NO_NESTING_LIMIT,
    reason: random.pick([undefined, "stop", "length"]),
  }),
  check({ input, ...settings }, random) {
    const whole = outcomeOf([input], settings);
    assert.deepEqual(outcomeOf(random.split(input), settings), whole);
    // UTF-8 cannot hold a lone surrogate.
    const asEncoded = input.isWellFormed() ? whole : outcomeOf([input.toWellFormed()], settings);
    assert.deepEqual(outcomeOf(random.split(new TextEncoder().encode(input)), settings), asEncoded);

    const expected = parsed(input);
    if (expected === undefined)
      assert.ok(whole.status !== "complete" || (settings.repair && whole.repaired), "invalid JSON is complete");
    else if (settings.reason === "length" && typeof expected === "number" && /\d$/.test(input))
      assert.equal(whole.status, "truncated");
    else if (settings.nesting === NO_NESTING_LIMIT || !whole.problem?.includes("limits.nesting"))
      assert.deepEqual(whole, { status: "complete", repaired: false, value: rowsOf(expected) });
  },
};
