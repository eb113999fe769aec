import { readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";
import { getFormat, parse } from "toolsift";
import * as exported from "toolsift/formats";
import { writeCallOpening, writeCalls } from "toolsift/grammar";
import { describe, expect, test } from "vitest";
import { schemaOf } from "../../support/literals.ts";
import { UNWRITABLE } from "./support.ts";

const formats = Object.values(exported).filter(({ calls }) => calls?.length);
const weather = { name: "get_weather", arguments: { city: "Oslo" } };
const note = {
  name: "write_note",
  arguments: {
    body: ' it\'s "a" <b>\n{value} $& \\ é😀\n',
    code: "007",
    meta: { level: -1.5, tags: ["red", "7"] },
    none: null,
    pinned: true,
  },
};
const turn = [note, { name: "ping", arguments: {} }, weather];
const tools = turn.map((call) => ({ name: call.name, parameters: schemaOf(call.arguments) }));

const readCalls = (text, format) =>
  parse(text + (format.endOfTurn?.[0] ?? ""), { format, tools }, "stop").segments.map((call) => ({
    name: call.name,
    arguments: call.status === "complete" && !call.repaired && JSON.parse(call.arguments),
  }));

describe.each(formats)("$name", (format) => {
  const { name } = format;

  test("writes the call of its sample", () => {
    const [{ id }] = parse(format.sample, { format }).toolCalls;
    expect(format.sample).toContain(writeCalls([{ ...weather, id }], { format }));
  });

  test("reads back what it writes", () => {
    expect(readCalls(writeCalls(turn, { format }), format)).toEqual(turn);
  });

  test("writes the same by name, as an object and as a copy", () => {
    const copy = JSON.parse(JSON.stringify(format));
    for (const given of [getFormat(name), format, copy, { ...copy, version: 1 }])
      expect(writeCalls(turn, { format: given })).toBe(writeCalls(turn, { format: name }));
  });

  test("opens a call as it writes one", () => {
    const whole = writeCalls([weather], { format });
    const [any, named] = [undefined, weather.name].map((name) => writeCallOpening({ format, name }));
    expect([whole.startsWith(named), named.startsWith(any)]).toEqual([true, true]);
    expect([any.includes(weather.name), named.includes(weather.name)]).toEqual([false, true]);
  });

  test("has a default that is read back, once nothing shows that it is built in", () => {
    const calls = format.calls.map((entry) => ({ needsTools: false, ...entry }));
    const unknown = { ...format, name: "mine", calls };
    expect(readCalls(writeCalls(turn, { format: unknown }), unknown)).toEqual(turn);
  });
});

test.each(readdirSync("test/stored-formats").filter((file) => file.endsWith(".json")))(
  "the stored format %s is written",
  (file) => {
    const { format } = JSON.parse(readFileSync(`test/stored-formats/${file}`, "utf8"));
    if (UNWRITABLE.includes(file)) expect(() => writeCalls([weather], { format })).toThrow(/^format\.(calls|writes) /);
    else expect(readCalls(writeCalls([weather, weather], { format }), format)).toEqual([weather, weather]);
  },
);

test("a bundle that only parses holds no written form", async () => {
  const bundled = async (contents) =>
    (await build({ stdin: { contents, resolveDir: "." }, bundle: true, format: "esm", write: false })).outputFiles[0]
      .text;
  const sign = "[ARGS]{arguments}";
  expect(await bundled('export * from "toolsift"; export * from "toolsift/formats";')).not.toContain(sign);
  expect(await bundled('export * from "toolsift/grammar";')).toContain(sign);
});

describe("a changed copy of a built-in format", () => {
  const { hermes } = exported;

  test("keeps its written form under another name, or with more calls", () => {
    const more = [{ open: "<call {name}>", body: { type: "json" } }, ...hermes.calls];
    for (const format of [
      { ...hermes, name: "mine" },
      { ...hermes, calls: more },
    ])
      expect(writeCalls(turn, { format })).toBe(writeCalls(turn, { format: "hermes" }));
  });

  test("loses a written form that it no longer reads, and never writes a tolerated one", () => {
    const calls = ["old", "new"].map((tag) => ({
      open: `<${tag} {name}>`,
      body: { type: "json" },
      tolerated: tag === "old",
    }));
    expect(writeCalls([weather], { format: { ...hermes, calls } })).toBe('<new get_weather>{"city": "Oslo"}');
  });
});

test("arguments may be JSON text or absent, and no calls are no text", () => {
  const format = "functionary_v31";
  const calls = [{ name: "f", arguments: '{"a":1}' }, { name: "g" }];
  expect(writeCalls(calls, { format })).toBe('<function=f>{"a": 1}</function><function=g>{}</function>');
  expect(writeCalls([], { format: "kimi_k2" })).toBe("");
});

test("the counter of an id is kept", () => {
  expect(writeCalls([{ name: "f", id: "functions.f:7" }], { format: "kimi_k2" })).toContain(">functions.f:7<");
});

test.each([
  ["hermes", '</think><tool_call>\n{"name": "f", "arguments":'],
  ["functionary_v32", "</think>>>>f\n"],
  ["pythonic", "</think>[f("],
])("an opening in %s closes reasoning first", (format, opening) => {
  expect(writeCallOpening({ format, name: "f", startInReasoning: true })).toBe(opening);
});

test.each([
  [
    [{ name: "f", arguments: { a: 1, b: "x\n</parameter>\n<parameter=c>\ny" } }],
    'calls[0].arguments["b"] cannot be written',
  ],
  [[weather, { name: "f>\n<parameter=a" }], "calls[1].name cannot be written"],
  [[{ name: "f", arguments: "[1]" }], "calls[0].arguments must be a JSON object"],
  [[{ arguments: {} }], "calls[0].name must be"],
  [weather, "calls must be a list"],
])("%j is refused", (calls, message) => {
  expect(() => writeCalls(calls, { format: "qwen3_coder" })).toThrow(message);
});

describe("a faulty format", () => {
  const calls = [{ open: "<call {name}>", body: { type: "json" } }];
  const writing = (layout) => ({ calls, writes: { calls: [layout] } });

  test.each([
    [writing({ call: "<call {name}>{Arguments}" }), "format.writes.calls[0].call holds {Arguments}"],
    [writing({ call: "<call>{arguments}" }), "format.writes.calls[0].call must hold {name}"],
    [writing({ call: "<call {name}>{value}" }), "format.writes.calls[0].call cannot hold {value}"],
    [writing({ call: "<tool {name}>{arguments}" }), "format.writes.calls[0] is not read back"],
    [{ calls, writes: { calls: [], end: "<end>" } }, "format.writes.end is not read back"],
    [{}, "format.calls is empty"],
  ])("%j is refused by its field", (format, message) => {
    expect(() => writeCalls([weather], { format })).toThrow(message);
  });

  test.each(["{ID}", "{call_id}", "{ id }", "{Skip=x}", "{skip=}", "{skpi}", "{bare_name}", "{nam}"])(
    "%s is a misspelt placeholder",
    (slip) => {
      const format = { calls: [{ open: ["<call {name}>", { optional: `<${slip}>` }] }] };
      expect(() => parse("", { format })).toThrow(`format.calls[0].open holds ${slip}, which is no placeholder`);
    },
  );

  test.each(["{call}", "{if}", "{}", "{{tool}}", "{% call %}", '{"id": 1}'])("%s is literal markup", (marker) => {
    const format = { calls: [{ open: [marker, "<{name}>"] }] };
    expect(parse(`${marker}<f>`, { format }).toolCalls).toMatchObject([{ name: "f" }]);
  });
});
