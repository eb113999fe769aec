// Any output keeps the guarantees: nothing is lost, a status means what it says, and neither chunking, a batch nor a
// fast path changes the result.
import assert from "node:assert/strict";
import { fold } from "../test/support/fold.mjs";
import { recordingSink, takingLists } from "../test/support/sink.mjs";
import { checkAccounting } from "./accounting.mjs";
import { audited, pushesOf } from "./audit.mjs";
import { corpus } from "./corpus.mjs";
import { mutate, placedInDoubt } from "./mutate.mjs";
import { createBatch, createByteBatch, createParser, getFormat } from "./product.mjs";

const OPTIONS = {
  startInReasoning: [true, "unknown"],
  reasoning: [false],
  toolCalls: [false],
  callsInReasoning: [true, false],
  callsInFences: [false],
  textAfterCalls: ["drop"],
  unknownTools: ["text"],
  coerce: [false],
  closeTruncated: [true],
  lenient: [true],
  bareCalls: ["segment"],
  reasoningFormat: ["deepseek_r1", "gemma4", "mistral", "openai"],
  tools: [[], undefined],
  limits: [{ held: 1024 }, { held: 1024, nesting: 2, keyLength: 6, nameLength: 10, calls: 2, schemaDepth: 1 }],
};

const RARITY = { toolCalls: 30, reasoningFormat: 30, lenient: 3 };

export function makeOutput(random, { format, seeds, inputs, tokens }) {
  const seed = random.pick(seeds);
  const options = { ...seed.options };
  for (const [name, values] of Object.entries(OPTIONS))
    if (random.oneIn(RARITY[name] ?? 7)) options[name] = random.pick(values);
  let input = mutate(random, (options.prefill ?? "") + seed.input, tokens, inputs);
  if (random.oneIn(3)) input = placedInDoubt(random, input, inputs, format);
  options.prefill = random.oneIn(12)
    ? input.slice(0, random.below(input.length)).replace(/[\ud800-\udbff]$/, "")
    : undefined;
  input = input.slice(options.prefill?.length);
  return { input, options, finish: random.pick([undefined, "stop", "length"]) };
}

const encoder = new TextEncoder();
const generateId = ({ index, modelId }) => modelId ?? `id${index}`;

function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

function checkStatus({ status, arguments: text, problem, repaired, repairs }, options, finish) {
  const value = parsed(text);
  const isObject = text.startsWith("{") && value !== undefined;
  assert.equal(problem !== undefined, status === "malformed", "only a malformed call has a problem");
  assert.equal(repaired, repairs !== undefined && repairs.length > 0, "a repaired call names its repairs");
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

/** Several times quicker than comparing their JSON, which was a fifth of the fuzzer's time. */
function isSame(a, b) {
  if (typeof a !== "object" || typeof b !== "object") return a === b;
  if (Array.isArray(a)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  for (const key in a) if (!isSame(a[key], b[key])) return false;
  for (const key in b) if (!(key in a)) return false;
  return true;
}

/** Compares two lists, and shows the first items that differ. */
function same(actual, expected, how, reference) {
  if (isSame(actual, expected)) return;
  let at = 0;
  while (isSame(actual[at], expected[at])) at++;
  const [got, wanted] = [actual[at], expected[at]].map((value) => JSON.stringify(value));
  throw new Error(`${how} gives, at ${at},\n  ${got}\nbut ${reference} gives\n  ${wanted}`);
}

/** A batch keeps no arguments to compare, so there a call that gives something twice is malformed even with one value. */
export function sameInBatch(actual, expected) {
  const asInBatch = (segment, at) => {
    const { problemCode, arguments: open } = actual[at] ?? {};
    return problemCode === "repeated" && segment.arguments === `${open}}` ? actual[at] : segment;
  };
  same(actual, expected.map(asInBatch), "a batch", "whole");
}

const foldPushes = (pushes) => fold(pushes.flatMap(({ events }) => events));

const formats = new Map();

/** The format object, with the markup of the option `reasoningFormat` beside its own. */
function formatOf({ format, reasoningFormat }) {
  if (typeof format !== "string") return withReasoning(format, reasoningFormat);
  const key = `${format} ${reasoningFormat}`;
  if (!formats.has(key)) formats.set(key, withReasoning(getFormat(format), reasoningFormat));
  return formats.get(key);
}

function withReasoning(format, name) {
  const { reasoning, messages, endOfTurn, lenient } = name ? getFormat(name) : {};
  return { messages, ...format, borrowed: [reasoning, messages, endOfTurn, lenient?.reasoning] };
}

/** Parses a sample whole, on the engine alone. `check` holds a result against that run: its own, or a damaged one. */
export function parseAudited({ input, options, finish }) {
  const { pushes, log } = audited([input], { ...options, generateId }, finish);
  const check = (segments) => {
    for (const segment of segments) if (segment.type === "tool-call") checkStatus(segment, options, finish);
    checkAccounting(input, segments, log, formatOf(options), options);
  };
  return { segments: foldPushes(pushes), check };
}

export function checkOutput(sample, random) {
  const { input, finish } = sample;
  const options = { ...sample.options, generateId };
  const { segments, check } = parseAudited(sample);
  check(segments);
  const way = random.below(8);
  if (way === 0) return sameInBatch(interleaved(random, input, options, finish), segments);
  const chunks = random.split(way < 3 ? encoder.encode(input) : input);
  const pushes = pushesOf(createParser(options), chunks, finish);
  same(foldPushes(pushes), segments, way < 3 ? "a split of bytes" : "a split", "whole");
  // Reading `held` empties the fast path's own buffer, so a run that does not read it must agree too.
  const parser = createParser(options);
  const unwatched = [...chunks.map((chunk) => parser.push(chunk)), parser.finish(finish)];
  same(
    unwatched,
    pushes.map(({ events }) => events),
    "a parser whose `held` is not read",
    "one whose is",
  );
  same(pushes, audited(chunks, options, finish).pushes, "the fast path", "the engine alone");
}

export const engine = {
  make(random, entry = random.pick(corpus)) {
    const sample = makeOutput(random, entry);
    sample.options.format = entry.format.name;
    return sample;
  },
  check: checkOutput,
};
