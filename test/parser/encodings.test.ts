import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { parse } from "toolsift";
import { describe, expect, test } from "vitest";
import { coderCall, hermesCall, parameter } from "../support/calls.ts";
import { bytesOf, fold, pieces, recordingBatch, segmentsOf } from "../support/events.ts";
import { inFreshProcess } from "../support/fresh-process.ts";
import { complete, inAnyChunking, text } from "../support/outcomes.ts";

const hermes = { format: "hermes" };
const [HIGH, LOW] = "🌊".split("");
const seeded = { seed: 1, numRuns: 500 };
const decode = (bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);

function throughBatch(chunks) {
  const { batch, events } = recordingBatch(typeof chunks[0] !== "string");
  const stream = batch.open(hermes);
  batch.step(Array(chunks.length).fill(stream), chunks);
  batch.finish(stream);
  return fold(events[stream]);
}

describe("surrogates", () => {
  test("that stand alone become U+FFFD, in short and long chunks", () => {
    const parts = fc.array(fc.constantFrom(HIGH, LOW, "🌊", "\ufffd", "é", "<", "x".repeat(45)), { maxLength: 8 });
    fc.assert(
      fc.property(parts, fc.integer({ min: 1, max: 100 }), (each, size) => {
        const input = `a${each.join("")}`;
        expect(segmentsOf(pieces(input, size), hermes)).toEqual([text(input.toWellFormed())]);
        expect(throughBatch(pieces(input, size))).toEqual([text(input.toWellFormed())]);
      }),
      seeded,
    );
  });

  test.each([1, 39, 40, 41, 16_383, 16_384, 16_385])("pair up across chunks of %i units", (length) => {
    const filler = "x".repeat(length - 1);
    const chunks = [filler + HIGH, LOW + filler, `<|im_end|>${filler}`];
    expect(segmentsOf(chunks, hermes)).toEqual([text(`${filler}🌊${filler}${filler}`)]);
  });

  test.each([16_382, 16_383, 16_384, 32_766, 32_767])("pair up at unit %i of one long chunk", (at) => {
    const before = "東".repeat(at);
    const after = "x".repeat(100);
    expect(segmentsOf([`${before}🌊🌊${hermesCall("{}")}${after}`], hermes)).toMatchObject([
      text(`${before}🌊🌊`),
      complete("f", "{}"),
      text(after),
    ]);
  });

  test("that an escape writes alone stay escaped in arguments, and become U+FFFD in a name", () => {
    expect(inAnyChunking(hermesCall('{"\\ud83c": "\\udf0a"}', "f\\ud83c"), hermes)).toMatchObject([
      complete("f\ufffd", '{"\\ud83c":"\\udf0a"}'),
    ]);
  });

  test("that stand alone in a value become U+FFFD", () => {
    for (const input of [hermesCall(`{"a": "x${LOW}${HIGH}"}`), coderCall(parameter("a", `x${LOW}${HIGH}`))])
      expect(inAnyChunking(input, hermes)).toMatchObject([complete("f", '{"a":"x\ufffd\ufffd"}')]);
  });
});

describe("bytes", () => {
  test("decode as TextDecoder has it, however invalid and however split", () => {
    const leads = [0x61, 0x80, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5, 0xff];
    const seconds = [0x61, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc2];
    const tails = [[], [0x61], [0x80], [0xbf, 0x61], [0x80, 0xbf], [0xbd, ...bytesOf("x".repeat(20))]];
    const start = bytesOf("a");
    for (const sequence of leads.flatMap((a) => seconds.flatMap((b) => tails.map((tail) => [a, b, ...tail])))) {
      const bytes = Uint8Array.from(sequence);
      const expected = [text(`a${decode(bytes)}`)];
      for (const size of [1, 2, 100]) {
        const chunks = [start, ...pieces(bytes, size)];
        expect([segmentsOf(chunks, hermes), throughBatch(chunks)], `${sequence}`).toEqual([expected, expected]);
      }
    }
  });

  test.each([49_149, 49_150, 49_151, 49_152])("of one character may start at byte %i of a long chunk", (at) => {
    const input = `${"x".repeat(at)}🌊 and on`;
    expect(segmentsOf([bytesOf(input)], hermes)).toEqual([text(input)]);
  });

  test("may be a Buffer, a view into a larger array, or from another realm", () => {
    const chunks = [Buffer.from("a"), bytesOf("-b-").subarray(1, 2), runInNewContext("Uint8Array.of(99)")];
    expect(segmentsOf(chunks, hermes)).toEqual([text("abc")]);
    expect(throughBatch(chunks)).toEqual([text("abc")]);
  });
});

describe("strings and bytes in one stream", () => {
  test("may alternate", () => {
    const chunks = [...`東 ${hermesCall('{"é": "🌊"}')}`].map((each, at) => (at % 2 ? each : bytesOf(each)));
    expect(segmentsOf(chunks, hermes)).toMatchObject([text("東 "), complete("f", '{"é":"🌊"}')]);
  });

  test.each(["b", "b".repeat(100)])("end each other's half characters", (next) => {
    const half = bytesOf("🌊").subarray(0, 2);
    expect(segmentsOf(["a", half, next], hermes)).toEqual([text(`a\ufffd${next}`)]);
    expect(segmentsOf(["a", half, LOW + next], hermes)).toEqual([text(`a\ufffd\ufffd${next}`)]);
    expect(segmentsOf(["a", HIGH, bytesOf(next)], hermes)).toEqual([text(`a\ufffd${next}`)]);
  });

  test("leave a half character waiting over an empty chunk", () => {
    const [first, second] = pieces(bytesOf("🌊"), 2);
    expect(segmentsOf([first, "", second, HIGH, new Uint8Array(), LOW], hermes)).toEqual([text("🌊🌊")]);
  });
});

test.each([
  ["a byte-order mark", "\ufeffHi\ufeff"],
  ["NUL and noncharacters", "a\0b\uffffc\ufffe"],
  ["characters whose low byte is that of markup", "a\u013c\u3c3c\u0122\u010a"],
])("text keeps %s", (_what, input) => {
  expect(inAnyChunking(input, hermes)).toEqual([text(input)]);
  expect(parse(bytesOf(input), hermes).content).toBe(input);
});

test("long chunks are read alike in a runtime with no Buffer", () => {
  const long = "x".repeat(50);
  const outputs = [
    [long + HIGH, LOW + long, `${LOW}${long}${HIGH}${long}\ufffd${HIGH}`],
    [`${"東".repeat(16_383)}🌊${long}`],
    // ASCII in the middle sends a chunk through the encoder, however wide the rest is.
    [`${"東".repeat(8192)}x${"東".repeat(8190)}🌊${long}`],
    [`${long}${HIGH}${long}`],
    [`${long}${HIGH}${long}${long}`],
    [coderCall(parameter("a", "é\n".repeat(5000)))],
  ];
  const source = `
    const { stdout } = process;
    delete globalThis.Buffer;
    const { createParser } = await import("toolsift");
    const { fold } = await import("./test/support/fold.mjs");
    const segments = ${JSON.stringify(outputs)}.map((chunks) => {
      const parser = createParser({ format: "hermes", generateId: () => "id0" });
      return fold([...chunks.flatMap((chunk) => parser.push(chunk)), ...parser.finish()]);
    });
    stdout.write(JSON.stringify(segments));`;
  expect(inFreshProcess(source)).toEqual(outputs.map((chunks) => segmentsOf(chunks, hermes)));
});
