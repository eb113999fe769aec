import assert from "node:assert/strict";
import { fold } from "../test/support/fold.mjs";
import { recordingSink, takingLists } from "../test/support/sink.mjs";
import { checkAccounting, withTracers } from "./accounting.mjs";
import { corpus } from "./corpus.mjs";
import { mutate } from "./mutate.mjs";
import { createBatch, createByteBatch, createParser } from "./product.mjs";

const OPTIONS = {
  startInReasoning: [true],
  reasoning: [false],
  toolCalls: [false],
  callsInReasoning: [true, false],
  callsInFences: [false],
  textAfterCalls: ["drop"],
  unknownTools: ["text"],
  coerce: [true],
  closeTruncated: [true],
  tools: [[], undefined],
  limits: [{ held: 1024 }, { held: 1024, nesting: 2, keyLength: 6, nameLength: 10, calls: 2, schemaDepth: 1 }],
};

export function makeOutput(random, { seeds, inputs, tokens }) {
  const seed = random.pick(seeds);
  const options = { ...seed.options };
  for (const [name, values] of Object.entries(OPTIONS))
    if (random.oneIn(name === "toolCalls" ? 30 : 7)) options[name] = random.pick(values);
  const input = withTracers(random, mutate(random, seed.input, tokens, inputs));
  return { input, options, finish: random.pick([undefined, "stop", "length"]) };
}

const encoder = new TextEncoder();
const generateId = ({ index, modelId }) => modelId ?? `id${index}`;

function segmentsOf(chunks, options, finish) {
  const parser = createParser(options);
  const events = [];
  for (const chunk of chunks) for (const event of parser.push(chunk)) events.push(event);
  return fold(events.concat(parser.finish(finish)));
}

function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

function checkStatus({ status, arguments: text, problem }, options, finish) {
  const value = parsed(text);
  const isObject = text.startsWith("{") && value !== undefined;
  assert.equal(problem !== undefined, status === "malformed", "only a malformed call has a problem");
  if (status === "complete") assert.ok(isObject, `a complete call holds ${text}`);
  else if (status === "malformed") assert.equal(value, undefined, "a malformed call parses");
  else {
    assert.notEqual(finish, "stop", "truncated after a clean stop");
    assert.ok(options.closeTruncated ? isObject : text.startsWith("{"), `a truncated call holds ${text}`);
  }
}

const batches = [createBatch, (sink) => takingLists(createByteBatch(sink))].map((create) => {
  const { sink, events } = recordingSink();
  return { batch: create(sink), events };
});

/** Feeds the input, in steps, beside two other streams. */
function interleaved(random, input, options, finish) {
  const inBytes = random.below(2);
  const { batch, events } = batches[inBytes];
  const feeds = [random.pick(corpus).format.sample, input, input.slice(input.length >> 1)].map((text) => {
    const stream = batch.open(options);
    events[stream] = [];
    return { stream, chunks: random.split(inBytes ? encoder.encode(text) : text).reverse() };
  });
  while (feeds[1].chunks.length > 0) {
    const step = Array.from({ length: 6 }, () => random.pick(feeds))
      .map(({ stream, chunks }) => [stream, chunks.pop()])
      .filter(([, chunk]) => chunk !== undefined);
    batch.step(
      step.map(([stream]) => stream),
      step.map(([, chunk]) => chunk),
    );
  }
  batch.dispose(feeds[0].stream);
  batch.finish(feeds[1].stream, finish);
  batch.finish(feeds[2].stream);
  return fold(events[feeds[1].stream]);
}

function same(actual, expected, how) {
  const [got, wanted] = [actual, expected].map((segments) => JSON.stringify(segments));
  if (got !== wanted) throw new Error(`${how} gives\n  ${got}\nbut whole gives\n  ${wanted}`);
}

export function checkOutput({ input, options: given, finish }, random, known) {
  const options = { ...given, generateId };
  const segments = segmentsOf([input], options, finish);
  for (const segment of segments) if (segment.type === "tool-call") checkStatus(segment, options, finish);
  if (known) checkAccounting(input, segments, known, options);
  const way = random.below(8);
  if (way === 0) same(interleaved(random, input, options, finish), segments, "a batch");
  else if (way < 3)
    same(segmentsOf(random.split(encoder.encode(input)), options, finish), segments, "a split of bytes");
  else same(segmentsOf(random.split(input), options, finish), segments, "a split");
}

export const engine = {
  make(random) {
    const entry = random.pick(corpus);
    const sample = makeOutput(random, entry);
    sample.options.format = entry.format.name;
    return sample;
  },
  check: (sample, random) =>
    checkOutput(
      sample,
      random,
      corpus.find(({ format }) => format.name === sample.options.format),
    ),
};
