// The gateway's check of a value against a schema agrees with Ajv and RegExp, and gives up before it costs too much.
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { fitsSchema } from "../../bindings/gateway/validation/validate.ts";

function randomSource(seed) {
  let state = seed;
  const below = (count) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 8) % count;
  };
  const pick = (list) => list[below(list.length)];
  return { below, pick, some: (make) => Array.from({ length: 1 + below(3) }, make) };
}

const fits = (value, schema) => fitsSchema(JSON.stringify(value), schema);

test("random schemas and values are judged as Ajv judges them", () => {
  const { below, pick, some } = randomSource(1);
  const key = () => pick(["a", "b", "ab"]);
  const keyed = (make) => Object.fromEntries(some(() => [key(), make()]));
  const value = (depth = 0) =>
    pick([
      () => pick([0, 1, 2, 1.5, -3, true, null, "", "a", "ab", "😀"]),
      () => (depth > 1 ? [] : some(() => value(depth + 1))),
      () => (depth > 1 ? {} : keyed(() => value(depth + 1))),
    ])();
  const schema = (depth = 0) => {
    const inner = () =>
      depth > 1 ? pick([true, false, { type: "number" }, { $ref: "#/$defs/list" }]) : schema(depth + 1);
    const keywords = {
      type: () => pick(["string", "integer", "number", "array", "object", ["null", "boolean", "object"]]),
      const: value,
      enum: () => [value(), "other"],
      pattern: () => pick(["^a", "b$", "^.$"]),
      required: () => [key()],
      multipleOf: () => pick([0.5, 2]),
      uniqueItems: () => true,
      dependentRequired: () => keyed(() => [key()]),
      patternProperties: () => ({ "^a": inner() }),
    };
    for (const bound of ["Length", "Items", "Properties", "Contains", "imum"])
      for (const end of ["min", "max"]) keywords[end + bound] = () => below(3);
    for (const name of ["exclusiveMinimum", "exclusiveMaximum"]) keywords[name] = () => below(3);
    for (const name of "items contains not if then else additionalProperties propertyNames".split(" "))
      keywords[name] = inner;
    for (const name of ["allOf", "anyOf", "oneOf"]) keywords[name] = () => some(inner);
    for (const name of ["properties", "dependentSchemas"]) keywords[name] = () => keyed(inner);
    const names = [...some(() => pick(Object.keys(keywords))), ...some(() => pick(Object.keys(keywords)))];
    return Object.fromEntries(names.map((name) => [name, keywords[name]()]));
  };
  const ajv = new Ajv2020({ strict: false, validateSchema: false });
  // Ajv's tracking for `unevaluatedProperties`, which is not used here, throws on some of these schemas.
  ajv.opts.unevaluated = false;
  const verdicts = { true: 0, false: 0 };
  for (let run = 0; run < 400; run++) {
    const root = { ...schema(), $defs: { list: { type: "array", items: { $ref: "#/$defs/list" } } } };
    const judge = ajv.compile(root);
    for (const each of Array.from({ length: 20 }, () => value())) {
      expect(fits(each, root), JSON.stringify({ each, root })).toBe(judge(each));
      verdicts[judge(each)]++;
    }
  }
  expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(1000);
});

test("random patterns match as RegExp has it", () => {
  const { below, pick, some } = randomSource(2);
  const item = (depth) => {
    if (below(6) === 0) return pick(["^", "$", "\\b"]);
    if (depth < 2 && below(8) === 0) return `${pick(["(?=", "(?!", "(?<=", "(?<!"])}${pattern(depth + 1)})`;
    const atom = pick(["a", "b", ".", "[^a]", "[|\\])]", "\\d", "\\.", "\\p{L}", "\\u0061", "😀"]);
    const inner = depth < 2 && below(3) === 0 ? `${pick(["(", "(?:"])}${pattern(depth + 1)})` : atom;
    return inner + pick(["", "", "*", "+", "?", "+?", "{2}", "{1,2}", "{2,}"]);
  };
  const pattern = (depth) => Array.from({ length: 1 + below(2) }, () => some(() => item(depth)).join("")).join("|");
  for (let run = 0; run < 1500; run++) {
    const source = pick([`^(?:${pattern(0)})$`, pattern(0)]);
    const text = [...some(() => pick(["a", "b", "aa", "1", ".", ")", " "])), pick(["", "", "b"])].join("");
    expect(fits(text, { pattern: source }), `${source} on ${text}`).toBe(new RegExp(source, "u").test(text));
  }
});

test.each([
  [{ prefixItems: [{ type: "string" }], items: false }, ["a"], ["a", 1]],
  [{ items: [{ type: "string" }], additionalItems: false }, ["a"], [1]],
  [{ type: "STRING", nullable: true }, null, 1],
  [{ minimum: 0, exclusiveMinimum: true }, 1, 0],
  [{ multipleOf: 0.1 }, 0.3, 0.35],
  [{ pattern: "^\\-.$" }, "-😀", "-ab"],
  [{ format: "date-time" }, "2026-01-31T10:00:00Z", "tomorrow"],
  [{ format: "email" }, "ada@example.com", "ada"],
  [{ required: ["constructor"] }, { constructor: 1 }, {}],
])("%j takes %j and refuses %j", (schema, good, bad) => {
  expect([fits(good, schema), fits(bad, schema)]).toEqual([true, false]);
});

test("schemas on which backtracking would never end get their true answer", () => {
  const ref = (at) => ({ $ref: `#/$defs/${at}` });
  const levels = Array.from({ length: 100 }, (_, at) => ({ anyOf: [ref(at + 1), ref(at + 1)] }));
  const nested = { ...ref(0), $defs: [...levels, { type: "string" }] };
  expect([fits("a", nested), fits(1, nested)]).toEqual([true, false]);
  expect(fits(`${"a".repeat(200)}!`, { pattern: "^(a+)+$" })).toBe(false);
});

test.each([
  ["a back-reference", { pattern: "(a)\\1" }, "ab"],
  ["a pattern that is no pattern", { pattern: "*" }, "a"],
  ["a pattern that takes too many steps", { pattern: "((a?){999}){999}b" }, "a"],
  ["a $ref to itself", { $ref: "#/properties/a" }, 1],
  ["a $ref to nothing", { $ref: "#/nothing" }, 1],
  ["the opposite of any of these", { not: { $ref: "#/nothing" } }, 1],
])("%s is passed over, and the rest is still checked", (_, a, value) => {
  const schema = { properties: { a, b: { type: "string" } } };
  expect([fits({ a: value, b: "" }, schema), fits({ a: value, b: 1 }, schema)]).toEqual([undefined, false]);
});

test("a check that would take too many steps is given up", () => {
  const wide = { items: { allOf: Array.from({ length: 5000 }, () => ({})) } };
  expect(fits(Array(5000).fill(1), wide)).toBeUndefined();
  expect(fitsSchema(`${"[".repeat(1e5)}${"]".repeat(1e5)}`, { const: [] })).toBeUndefined();
});
