import { isDeepStrictEqual } from "node:util";
import { getFormat, parse } from "toolsift";
import { describe, expect, test } from "vitest";
import { casesIn, expectSegments } from "../support/cases.ts";
import { bytesOf, fixedIds, fold, pieces, recordingBatch, segmentsOf } from "../support/events.ts";

const cases = casesIn("test/cases");
const whole = ({ input, options, finish }) => parse(input, { ...fixedIds, ...options }, finish).segments;

/** Every two-way split; of an input too long for that, an even spread. */
function* chunkings(input) {
  const bytes = bytesOf(input);
  yield pieces(input, 1);
  yield pieces(bytes, 1);
  yield pieces(input, 50);
  yield [bytes];
  const stride = input.length > 4000 ? Math.ceil(input.length / 100) : 1;
  for (let at = 1; at < input.length; at += stride) yield [input.slice(0, at), input.slice(at)];
}

describe("a written case", () => {
  // Vitest shortens a `$id` title, and `-t` could then not pick a case.
  test.each(cases.map((each) => [each.id, each]))("%s", (_id, each) => {
    const segments = whole(each);
    if (each.segments) expectSegments(segments, each);
    for (const chunks of chunkings(each.input)) {
      const streamed = segmentsOf(chunks, each.options, each.finish);
      if (!isDeepStrictEqual(streamed, segments)) expect(streamed, `split after ${chunks[0].length}`).toEqual(segments);
    }
    const stored = JSON.parse(JSON.stringify(getFormat(each.options.format)));
    expect(whole({ ...each, options: { ...each.options, format: stored } })).toEqual(segments);
  });
});

describe("all written cases, interleaved in one batch", () => {
  test.each([
    ["strings", 1],
    ["strings", 5],
    ["strings", 64],
    ["bytes", 1],
    ["bytes", 7],
    ["bytes", 64],
  ])("as %s of %i", (form, size) => {
    const { batch, events } = recordingBatch(form === "bytes");
    const queues = cases.map(({ input }) => pieces(form === "bytes" ? bytesOf(input) : input, size));
    const streams = cases.map(({ options }) => batch.open({ ...fixedIds, ...options }));
    for (let at = 0, live = streams; live.length > 0; at++) {
      live = live.filter((stream) => at < queues[stream].length);
      batch.step(
        live,
        live.map((stream) => queues[stream][at]),
      );
    }
    for (const stream of streams) {
      batch.finish(stream, cases[stream].finish);
      expect(fold(events[stream] ?? []), cases[stream].id).toEqual(whole(cases[stream]));
    }
  });
});
