import { createParser, parse } from "toolsift";
import { createTokenBatch } from "toolsift/tokens";
import { expect, test } from "vitest";
import { hermesCall } from "../../support/calls.ts";
import { casesIn } from "../../support/cases.ts";
import { fixedIds, fold } from "../../support/events.ts";
import { inFreshProcess } from "../../support/fresh-process.ts";
import { complete, expectError, text } from "../../support/outcomes.ts";
import { recordingSink } from "../../support/sink.mjs";
import { load } from "./tokenizers.ts";

const { vocabulary, encode } = load("qwen3");
const hermes = { format: "hermes", ...fixedIds };
const [A, B] = encode(" a b");

/** Holding this much grows the memory, and retires its instance. */
const growMemory = () => parse(`<tool_call>{"arguments": {"a": "${"S".repeat(16 << 20)}`, hermes);

function opened(count, onEvent?) {
  const { sink, events } = recordingSink(onEvent);
  const batch = createTokenBatch(sink, vocabulary);
  return { batch, events, streams: Array.from({ length: count }, () => batch.open(hermes)) };
}

test.each([Array, Int32Array])("every case at once, across two instances, gives what a parser gives, %#", (List) => {
  const cases = casesIn("test/cases").filter(({ input }) => input.length < 2000);
  const { batch, events } = opened(0);
  const streams = cases.map((each, at) => {
    if (at === 300) growMemory();
    const options = { ...fixedIds, ...each.options };
    return { ...each, options, ids: encode(each.input), number: batch.open(options) };
  });
  for (let step = 0, live = streams; live.length > 0; step++) {
    live = live.filter(({ ids }) => step < ids.length);
    batch.step(
      List.from(live, ({ number }) => number),
      List.from(live, ({ ids }) => ids[step]),
    );
  }
  for (const { id, number, ids, options, finish } of streams) {
    batch.finish(number, finish);
    const parser = createParser({ ...options, vocabulary });
    const expected = fold([...parser.pushTokens(ids), ...parser.finish(finish)]);
    expect([fold(events[number] ?? []), batch.reasoningTokens(number)], id).toEqual([expected, parser.reasoningTokens]);
  }
});

test("one stream takes many ids in a step, in order", () => {
  const { batch, events } = opened(1);
  const long = `${"=".repeat(200)} 𓀀 ${"word ".repeat(600)}`;
  const ids = encode(`${long}${hermesCall('{"a": "東\\n"}')}bye`);
  batch.step(new Uint32Array(ids.length), BigInt64Array.from(ids, BigInt));
  expect(fold(events[0])).toMatchObject([text(long), complete("f", '{"a":"東\\n"}'), text("bye")]);
});

test.each([vocabulary.size, -1, 0.5, 2 ** 32 + A, "1", undefined])(
  "the id %j is refused, and spares the rest",
  (id) => {
    const { batch, events } = opened(2);
    expectError(() => batch.step([0, 1, 0], [id, A, B]), "unknown-token");
    expect(events.map(fold)).toEqual([[text(" b")], [text(" a")]]);
  },
);

test.each([7, -1, 0.5, 2 ** 32, "length"])("the stream %j is refused, and spares the rest", (number) => {
  const { batch, events } = opened(1);
  expectError(() => batch.step([number, 0], [A, B]), "finished");
  expectError(() => batch.reasoningTokens(number), "finished");
  expect(events).toEqual([[text(" b")]]);
});

test("misuse has a typed error", () => {
  const { batch } = opened(0);
  expectError(() => batch.step([0], [A]), "finished");
  expectError(() => batch.step([0], []), "invalid-chunk");
  expectError(() => createTokenBatch(recordingSink().sink, {}), "invalid-option", "createVocabulary");
});

test.each([
  ["disposes it", (batch) => batch.dispose(0), undefined],
  ["throws", () => JSON.parse("{"), SyntaxError],
])("a stream hears no more once its sink %s", (_what, act, error) => {
  const { batch, events } = opened(2, (stream, event) => stream === 0 && event.text === " b" && act(batch));
  batch.step([0, 1], [A, A]);
  const step = () => batch.step([0, 1, 0, 1], [B, B, A, A]);
  if (error) expect(step).toThrow(error);
  else step();
  expect(events.map(fold)).toEqual([[text(" a b")], [text(" a b a")]]);
});

test("a sink may grow the memory in the middle of a step", () => {
  const { batch, events } = opened(3, (stream, event) => stream === 0 && event.text === " b" && growMemory());
  batch.step([0, 1, 2], [A, A, A]);
  batch.step([0, 1, 2], [B, B, B]);
  expect(events.map(fold)).toEqual(Array(3).fill([text(" a b")]));
});

test("vocabularies larger than an instance's usual limit do not retire it", () => {
  const instances = inFreshProcess(`
    import { createTokenBatch, createVocabulary } from "toolsift/tokens";
    let instances = 0;
    WebAssembly.Instance = new Proxy(WebAssembly.Instance, { construct: (Real, args) => ++instances && new Real(...args) });
    const vocab = Array(1000).fill(["x".repeat(10_000)]);
    const sink = { text() {}, reasoning() {}, toolCallStart() {}, toolCallDelta() {}, toolCallEnd() {} };
    const batch = createTokenBatch(sink, createVocabulary({ model: { vocab }, decoder: { type: "Metaspace" } }));
    for (let round = 0; round < 5; round++) batch.step([batch.open({ format: "hermes" })], [round]);
    console.log(instances);`);
  expect(instances).toBe(1);
});

test("a marker that starts with a letter is found in the middle of a token", () => {
  const { batch, events } = opened(0);
  batch.open({ format: { endOfTurn: ["END"] } });
  for (const id of encode("Send it, SEND it")) batch.step([0], [id]);
  expect(fold(events[0])).toEqual([text("Send it, S it")]);
});
