import assert from "node:assert/strict";
import { createBatch, createParser, ToolsiftError } from "toolsift";
import { createJsonDiffer, parsePartialJson } from "toolsift/json";
import { describe, expect, test } from "vitest";
import { bytesOf, chunkings, read } from "./support";

/** The result, which must be the same in every chunking and be what the patches rebuild. */
function readAnyway(input, options, reason) {
  const whole = read([input], options, reason);
  for (const chunks of chunkings(input)) assert.deepEqual(read(chunks, options, reason), whole);
  assert.deepEqual(whole.replayed, whole.value);
  return whole;
}

const add = (path, value) => ({ op: "add", path, value });
const append = (path, text) => ({ op: "append", path, text });
const done = (path) => ({ op: "done", path });

describe("patches", () => {
  test("each push returns what it changed, and holds only the token in progress", () => {
    const json = createJsonDiffer();
    const steps = [
      ['{"ci', [add([], {})]],
      ['ty": "To', [add(["city"], "To")]],
      ["", []],
      ["ky", [append(["city"], "ky")]],
      ["o\\n\\u00", [append(["city"], "o\n")]],
      ["e9\\ud83d", [append(["city"], "é")]],
      ["\\ude00!\ud83d", [append(["city"], "😀!")]],
      ["\ude00", [append(["city"], "😀")]],
      ['", "n": [1', [done(["city"]), add(["n"], [])]],
      ["2,tr", [add(["n", 0], 12), done(["n", 0])]],
      ['ue,"', [add(["n", 1], true), done(["n", 1]), add(["n", 2], "")]],
      ['"]}', [done(["n", 2]), done(["n"]), done([])]],
    ];
    for (const [delta, patches] of steps) expect(json.push(delta), delta).toEqual(patches);
    expect(json.finish()).toEqual({ patches: [], status: "complete", repaired: false });
  });

  test("a top-level number comes with finish", () => {
    const json = createJsonDiffer();
    expect(json.push("-12.5")).toEqual([]);
    expect(json.value).toBeUndefined();
    expect(json.finish().patches).toEqual([add([], -12.5), done([])]);
  });

  test("a patch's container is not the live one", () => {
    const json = createJsonDiffer();
    json.push("[")[0].value.push("mine");
    json.push("1]");
    expect(json.value).toEqual([1]);
  });

  test("paths are right at every depth, even when read late", () => {
    const text = `${'[0,{"k":'.repeat(40)}"ab"${"}]".repeat(40)}`;
    const json = createJsonDiffer();
    const patches = [...text].flatMap((unit) => json.push(unit));
    const path = Array(40).fill([1, "k"]).flat();
    expect(structuredClone(patches.filter(({ op }) => op === "append"))).toEqual([
      append(path, "a"),
      append(path, "b"),
    ]);
    expect(read([...text]).replayed).toEqual(JSON.parse(text));
  });

  test("a deep path is not built until it is read", () => {
    const last = createJsonDiffer().push("[".repeat(500)).at(-1);
    expect(Object.getOwnPropertyDescriptor(last, "path")).not.toHaveProperty("value");
    expect(last.path).toEqual(Array(499).fill(0));
  });
});

describe("valid JSON is read as JSON.parse reads it", () => {
  test.each([
    '{"a": 1, "b": "x", "a": {"c": [2]}, "b": "yz"}',
    '{"__proto__": {"polluted": 1}, "x": {"__proto__": "grows", "__proto__": [1]}, "": 0, "constructor": 1}',
    '["\\ud800", "\\ud800\\ud800\\udc00", "\\udc00x", "\\ud800\\n", {"\\ud800": 1}]',
    '["\ud800", "a\ud800\ud800\udc00", "\udc00x", "\ud83d\\ude00", "\\ud83d\ude00", {"\udfff": 1}]',
    "[0, -0, 7, -7, 1.0, 0.1, -0.0, 1e3, 1E-400, 1e400, 2147483648, 9007199254740993, 123456789012345678901234567890]",
    "[0.000001, 4.35, 999999999999999, 0.123456789012345, 9.999999999999999, 1.7976931348623157e308, 5e-324]",
    ' \t\r\n"\ufeff\u007f\u2028" ',
    "null",
    "0",
  ])("%j", (text) => {
    const { value, status } = readAnyway(text);
    expect(status).toBe("complete");
    assert.deepEqual(value, JSON.parse(text));
    expect(JSON.stringify(value)).toBe(JSON.stringify(JSON.parse(text)));
  });

  test("strings, keys and numbers longer than the input buffer", () => {
    const long = "é😀\\n".repeat(30_000);
    const text = `{"${long}": ["${long}", 0.${"3".repeat(60_000)}, "${"x".repeat(100_000)}"]}`;
    for (const input of [text, bytesOf(text)]) expect(parsePartialJson(input)).toEqual(JSON.parse(text));
  });

  test("a long string of many pushes keeps up, and leaves nothing to the next", () => {
    const json = createJsonDiffer();
    json.push('["first", "');
    let expected = "";
    for (let n = 0; n < 16_000; n++) {
      json.push(`${n} `);
      expected += `${n} `;
      assert.equal(json.value[1].length, expected.length);
    }
    json.push('", "a');
    for (let n = 0; n < 2000; n++) json.push("b".repeat(50));
    expect(json.value).toEqual(["first", expected, `a${"b".repeat(100_000)}`]);
  });

  test("more keys than the core remembers, in streams that take turns", () => {
    const values = ["a", "b"].map((tag) => Object.fromEntries(Array.from({ length: 600 }, (_, n) => [tag + n, n])));
    const texts = values.map((value) => JSON.stringify([value, value]));
    const differs = texts.map(() => createJsonDiffer());
    for (let at = 0; at < texts[0].length; at += 3)
      for (const [n, json] of differs.entries()) json.push(texts[n].slice(at, at + 3));
    expect(differs.map(({ value }) => value)).toEqual(values.map((value) => [value, value]));
  });
});

describe("bytes", () => {
  test("invalid UTF-8 becomes U+FFFD", () => {
    const bytes = Uint8Array.of(0x22, 0xff, 0xe2, 0x82, 0x61, 0xed, 0xa0, 0x80, 0xf0, 0x9f, 0x98, 0x80, 0xc3, 0x22);
    expect(readAnyway(bytes).value).toBe(JSON.parse(new TextDecoder().decode(bytes)));
  });

  test("a string that follows half a character ends it", () => {
    expect(read([Uint8Array.of(0x22, 0x61, 0xe2), "b", bytesOf('é"')]).value).toBe("a\ufffdbé");
  });

  test("half a character is left out of a cut string, and is a fault after the value", () => {
    expect(readAnyway(bytesOf('"a€').slice(0, -1))).toMatchObject({ status: "truncated", value: "a" });
    expect(readAnyway(bytesOf("[]€").slice(0, -1))).toMatchObject({ status: "malformed", offset: 2 });
  });

  test("a byte-order mark is no JSON, as a string or as bytes", () => {
    for (const input of ["\ufeff{}", bytesOf("\ufeff{}")])
      expect(readAnyway(input)).toMatchObject({ status: "malformed", offset: 0 });
  });
});

describe("faults keep the value so far", () => {
  test.each([
    ['{"a": 1, "b": tru}', { a: 1 }, 14, /expected a value/],
    ['{"a": "long text" "b"}', { a: "long text" }, 18, /comma/],
    ['["ab\\x"]', ["ab"], 4, /escape/],
    ['["😀b\n"]', ["😀b"], 5, /control character/],
    ["[1.]", [], 3, /number/],
    ["[1,]", [1], 3, /expected a value/],
    ["{a: 1}", {}, 1, /key/],
    ["{} {}", {}, 3, /follows the end/],
    ["{}}", {}, 2, /follows the end/],
  ])("%j is malformed", (text, value, offset, problem) => {
    for (const input of [text, bytesOf(text)]) {
      const result = readAnyway(input);
      expect(result).toMatchObject({ status: "malformed", offset, problem: expect.stringMatching(problem) });
      expect(result.value).toEqual(value);
    }
  });

  test.each([
    ["", undefined],
    ["-", undefined],
    ["nul", undefined],
    ['"', ""],
    ['"a\\u12', "a"],
    ['"a\\ud83d', "a"],
    ['{"a": 1, "b', { a: 1 }],
    ['{"a": [1, 23', { a: [1] }],
    ['{"a": true', { a: true }],
  ])("%j is truncated, or malformed after a clean stop", (text, value) => {
    const result = readAnyway(text);
    expect([result.status, result.value, result.problem]).toEqual(["truncated", value, undefined]);
    expect(readAnyway(text, {}, "stop")).toMatchObject({ status: "malformed", offset: text.length });
  });

  test("a top-level number that the length limit ended may have been cut", () => {
    expect(read(["12"], {}, "length")).toMatchObject({ status: "truncated", value: undefined });
  });

  test("nesting past the limit is refused", () => {
    const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
    const finish = (text, options) => {
      const json = createJsonDiffer(options);
      json.push(text);
      json.snapshot();
      return json.finish();
    };
    expect(finish(nested(512)).status).toBe("complete");
    expect(finish(nested(100_000))).toMatchObject({ offset: 512, problem: expect.stringContaining("limits.nesting") });
    expect(finish(nested(3), { limits: { nesting: 2 } })).toMatchObject({ status: "malformed", offset: 2 });
    expect(finish("[".repeat(30_000), { limits: { nesting: 30_000 } }).status).toBe("truncated");
  });
});

describe("repair", () => {
  test.each([
    ['{"a": "b\n\tc"}', { a: "b\n\tc" }],
    ['["C:\\dir\\u12x"]', ["C:\\dir\\u12x"]],
    [`{'a': 'say "it\\'s"'}`, { a: `say "it's"` }],
    ["[True, False, None]", [true, false, null]],
    ['{"a": [1,],}', { a: [1] }],
    ["{a_b: 1}", { a_b: 1 }],
    ['{"a": 1}}', { a: 1 }],
    ['{"a": 1} ] ', { a: 1 }],
    ['{"a": 12', { a: 12 }],
    ['{"a": {"b": "c"} ', { a: { b: "c" } }],
  ])("%j", (text, value) => {
    const result = readAnyway(text, { repair: true }, "stop");
    expect([result.status, result.repaired, result.value]).toEqual(["complete", true, value]);
    expect(read([text], {}, "stop").status).toBe("malformed");
  });

  test.each(['{"a": 1}}}', '"a"}', '{"a": {"b": 1', '{"a": 1,', "[1", '{"a": 1.', '{"a": "b'])(
    "%j has no repair",
    (text) =>
      expect(readAnyway(text, { repair: true }, "stop")).toMatchObject({ status: "malformed", repaired: false }),
  );

  test("valid JSON is not repaired, and a cut is not disguised", () => {
    expect(read(['{"a": "it\'s"}'], { repair: true })).toMatchObject({ status: "complete", repaired: false });
    expect(read(['{"a": "b"'], { repair: true }).status).toBe("truncated");
  });
});

describe("value and snapshot", () => {
  test("the value is updated in place", () => {
    const json = createJsonDiffer();
    json.push('{"a": ["x');
    const { value } = json;
    json.push("y");
    expect(value).toEqual({ a: ["xy"] });
    expect(json.value).toBe(value);
  });

  test("a snapshot copies what is open, shares what is finished, and is reused until a change", () => {
    const json = createJsonDiffer();
    json.push('{"a": {"b": 1}, "__proto__": [[2], "x');
    const first = json.snapshot();
    json.push('y", ');
    const second = json.snapshot();
    json.push("12");
    expect(json.snapshot()).toBe(second);
    json.push('], "a": 0}');
    expect(JSON.stringify([first, second])).toBe(
      '[{"a":{"b":1},"__proto__":[[2],"x"]},{"a":{"b":1},"__proto__":[[2],"xy"]}]',
    );
    expect(second.a).toBe(first.a);
    expect(Object.values(second)[1][0]).toBe(Object.values(first)[1][0]);
  });

  test("parsePartialJson gives the value so far", () => {
    expect(parsePartialJson('{"a": [1, "b')).toEqual({ a: [1, "b"] });
    expect(parsePartialJson("{a: 'b", { repair: true })).toEqual({ a: "b" });
    expect(parsePartialJson("12")).toBe(12);
    expect(parsePartialJson(" ")).toBeUndefined();
  });
});

describe("misuse and isolation", () => {
  const codeOf = (action) => {
    try {
      action();
    } catch (error) {
      return error instanceof ToolsiftError ? error.code : error;
    }
  };

  test("a finished differ refuses more, and keeps its value", () => {
    const json = createJsonDiffer();
    json.push('"a');
    json.finish();
    for (const action of [() => json.push("b"), () => json.push(""), () => json.finish()])
      expect(codeOf(action)).toBe("finished");
    expect(json.snapshot()).toBe("a");
  });

  test("wrong arguments are named, and harm nothing", () => {
    const json = createJsonDiffer();
    for (const delta of [undefined, null, 1, ["1"], new Uint16Array(1)])
      expect(codeOf(() => json.push(delta))).toBe("invalid-chunk");
    expect(codeOf(() => json.finish("done"))).toBe("invalid-option");
    for (const options of [null, true, { repair: "yes" }, { limits: { nesting: 0 } }])
      expect(codeOf(() => createJsonDiffer(options))).toBe("invalid-option");
    json.push("[]");
    expect(json.finish().status).toBe("complete");
  });

  test("a batch's sink may feed differs in the middle of a step", () => {
    const differs = [];
    const ignore = () => {};
    const batch = createBatch({
      text: ignore,
      reasoning: ignore,
      toolCallStart: (stream) => (differs[stream] = createJsonDiffer()),
      toolCallDelta: (stream, _, delta) => differs[stream].push(delta),
      toolCallEnd: ignore,
    });
    const values = ["one\n", "2 two"].map((word) => ({ [word]: word.repeat(9), n: [1, 2] }));
    const outputs = values.map(
      (value) => `<tool_call>{"name": "f", "arguments": ${JSON.stringify(value)}}</tool_call>`,
    );
    const streams = outputs.map(() => batch.open({ format: "hermes" }));
    for (let at = 0; at < 150; at += 3)
      batch.step(
        streams,
        outputs.map((output) => output.slice(at, at + 3)),
      );
    expect(streams.map((stream) => differs[stream].value)).toEqual(values);
  });

  test("a differ and a parser outlive the instance that abandoned differs fill", () => {
    const json = createJsonDiffer();
    const parser = createParser({ format: "hermes" });
    json.push('[{"key": 1}, {"ke');
    for (let n = 0; n < 300; n++) createJsonDiffer().push(`{"${"k".repeat(20_000)}`);
    expect(parsePartialJson('{"key": 3}')).toEqual({ key: 3 });
    json.push('y": 2}]');
    expect(json.value).toEqual([{ key: 1 }, { key: 2 }]);
    expect(parser.push("Hello")).toEqual([{ type: "text", text: "Hello" }]);
  });
});
