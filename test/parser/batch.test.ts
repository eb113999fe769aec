import { createBatch, createByteBatch } from "toolsift";
import { describe, expect, test } from "vitest";
import { hermesCall } from "../support/calls.ts";
import { bytesOf, fixedIds, fold, pieces, recordingBatch } from "../support/events.ts";
import { complete, expectError, reasoning, text, thrownBy } from "../support/outcomes.ts";
import { recordingSink } from "../support/sink.mjs";

const hermes = { format: "hermes", ...fixedIds };

test("a sink needs all five methods", () => {
  const { sink } = recordingSink();
  for (const name of Object.keys(sink))
    expectError(() => createBatch({ ...sink, [name]: undefined }), "invalid-option", `sink.${name} must be a function`);
  expectError(() => createBatch(), "invalid-option", "sink.text");
});

test("a step of strings refuses lists of different lengths before it reads any", () => {
  const { batch, events } = recordingBatch();
  const streams = [batch.open(hermes), batch.open(hermes)];
  expectError(() => batch.step(streams, ["a"]), "invalid-chunk", "two lists of one length");
  expectError(() => batch.step(streams, "ab"), "invalid-chunk", "two lists of one length");
  expect(events).toEqual([]);
});

test("a step of strings refuses a wrong chunk, spares the others, and leaves that stream open", () => {
  const { batch, events } = recordingBatch();
  const streams = [batch.open(hermes), batch.open(hermes)];
  expectError(() => batch.step(streams, [bytesOf("a"), "b"]), "invalid-chunk", "This batch takes strings");
  batch.step([0], ["c"]);
  expect(events).toEqual([[text("c")], [text("b")]]);
});

test.each([
  ["too few ends", bytesOf("ab"), [1]],
  ["ends that fall", bytesOf("ab"), [2, 1]],
  ["an end past the bytes", bytesOf("ab"), [1, 3]],
  ["an end that is no offset", bytesOf("ab"), [0.5, 2]],
  ["a string", "ab", [1, 2]],
])("a step of bytes refuses %s before it reads any", (_what, bytes, ends) => {
  const { sink, events } = recordingSink();
  const batch = createByteBatch(sink);
  const streams = [batch.open(hermes), batch.open(hermes)];
  expectError(() => batch.step(streams, bytes, ends), "invalid-chunk", "at which its chunk ends");
  expect(events).toEqual([]);
});

test("bytes that pass whole reach the sink where they lie", () => {
  const pieces = [];
  const batch = createByteBatch({ ...recordingSink().sink, text: (...piece) => pieces.push(piece) });
  const bytes = bytesOf("Hi, 東京");
  batch.step([batch.open(hermes), 0], bytes, [2, bytes.length]);
  expect(pieces[1]).toEqual([0, bytes, 2, bytes.length]);
  expect(pieces[1][1]).toBe(bytes);
});

describe.each([
  ["strings", (chunk) => chunk],
  ["bytes", bytesOf],
])("a batch of %s", (form, own) => {
  function opened(count, onEvent?) {
    const { batch, events } = recordingBatch(form === "bytes", onEvent);
    return { batch, events, streams: Array.from({ length: count }, () => batch.open(hermes)) };
  }

  test("tells the sink of each part of the output, in the order of the chunks", () => {
    const heard = [];
    const { batch } = opened(2, (stream, event) => heard.push([stream, event]));
    batch.step([1, 0, 1, 0], ["<think>So", "x".repeat(100), " é", hermesCall('{"a": 1}')].map(own));
    expect(heard).toEqual([
      [1, reasoning("So")],
      [0, text("x".repeat(100))],
      [1, reasoning(" é")],
      [0, { type: "tool-call-start", index: 0, id: "id0", name: "f" }],
      [0, { type: "tool-call-delta", index: 0, delta: '{"a":1}' }],
      [0, { type: "tool-call-end", index: 0, status: "complete", repaired: false }],
    ]);
  });

  test.each([1, 4, 32, 33])("takes a whole output in one step, in chunks of %i", (size) => {
    const { batch, events } = opened(1);
    const chunks = pieces(own(`Hi${hermesCall('{"a": "東"}')}${hermesCall("{}", "g")}bye`), size);
    batch.step(new Uint32Array(chunks.length), chunks);
    expect(fold(events[0])).toMatchObject([text("Hi"), complete("f", '{"a":"東"}'), complete("g", "{}"), text("bye")]);
  });

  test("takes more streams in a step than cross into the core at once", () => {
    const { batch, events, streams } = opened(2000);
    const contents = streams.map((stream) => `${stream}`.padEnd(32, "."));
    for (let round = 0; round < 2; round++) batch.step(streams, contents.map(own));
    expect(events.map(fold)).toEqual(contents.map((content) => [text(content + content)]));
  });

  test("gives nothing for an empty step, an empty chunk or dropped text", () => {
    const { batch, events } = opened(0);
    const stream = batch.open({ ...hermes, textAfterCalls: "drop" });
    batch.step([], []);
    for (const chunk of ["", hermesCall("{}"), "a", "b", ""]) batch.step([stream], [own(chunk)]);
    expect(fold(events[stream])).toMatchObject([complete("f", "{}")]);
  });

  test("releases what was held on finish, by its reason, and nothing on dispose", () => {
    const { batch, events, streams } = opened(4);
    const cut = '<tool_call>{"name": "f", "arguments": {"a": 1';
    batch.step(streams, ["<tool_", cut, `${cut},`, "<tool_"].map(own));
    batch.finish(0);
    batch.finish(1, "length");
    batch.finish(2, "stop");
    batch.dispose(3);
    expect(events.map(fold)).toMatchObject([
      [text("<tool_")],
      [{ status: "truncated", raw: '"a": 1' }],
      [{ status: "malformed", problem: "the turn ended inside the arguments" }],
    ]);
  });

  test("uses the number of an ended stream again, once", () => {
    const { batch, streams } = opened(3);
    expect(streams).toEqual([0, 1, 2]);
    batch.finish(0);
    for (const stream of [0, 2, 2, 9]) batch.dispose(stream);
    expectError(() => batch.open({ ...hermes, coerce: 1 }), "invalid-option");
    expect([0, 1, 2].map(() => batch.open(hermes)).sort()).toEqual([0, 2, 3]);
  });

  test.each([9, -1, 0.5, "length", undefined])("refuses the stream %s, and spares the others", (stream) => {
    const { batch, events } = opened(2);
    expectError(() => batch.step([0, stream, 1], ["a", "b", "c"].map(own)), "finished", "is not open in this batch");
    expectError(() => batch.finish(stream), "finished", "is not open in this batch");
    expect(events).toEqual([[text("a")], [text("c")]]);
  });

  test("refuses a wrong finish reason, and leaves that stream open", () => {
    const { batch, events } = opened(1);
    expectError(() => batch.finish(0, 7), "invalid-option", "finish reason");
    batch.step([0], [own("c")]);
    expect(events).toEqual([[text("c")]]);
  });

  test("throws the first of a step's errors, and frees each stream that failed", () => {
    const { batch, streams } = opened(2, (stream) => {
      throw new Error(`stream ${stream}`);
    });
    expect(thrownBy(() => batch.step(streams, ["a", "b".repeat(100)].map(own))).message).toBe("stream 0");
    expect(streams.map(() => batch.open(hermes)).sort()).toEqual(streams);
  });

  test("frees a stream whose sink throws on finish", () => {
    const failure = new Error("the client left");
    const { batch } = opened(1, () => {
      throw failure;
    });
    batch.step([0], [own("<")]);
    expect(thrownBy(() => batch.finish(0))).toBe(failure);
    expect(batch.open(hermes)).toBe(0);
  });
});
