// Token ids give what their text gives, in a parser and in a batch, wherever a tokenizer cuts the text's bytes.
import assert from "node:assert/strict";
import { fold } from "../test/support/fold.mjs";
import { recordingSink } from "../test/support/sink.mjs";
import { engine, sameInBatch } from "./engine.mjs";
import { createParser, createTokenBatch, createVocabulary } from "./product.mjs";

const generateId = ({ index, modelId }) => modelId ?? `id${index}`;

/** A byte as a byte-level tokenizer spells it. */
function spell(byte) {
  if (byte <= 0x20) return 0x100 + byte;
  if (byte >= 0x7f && byte <= 0xa0) return 0x121 + byte - 0x7f;
  return byte === 0xad ? 0x143 : byte;
}

/** A vocabulary whose tokens are these runs of bytes, and the ids that write them. */
function tokenized(runs) {
  const vocab = new Map();
  const ids = runs.map((bytes) => {
    const spelling = String.fromCharCode(...Array.from(bytes, spell));
    if (!vocab.has(spelling)) vocab.set(spelling, vocab.size);
    return vocab.get(spelling);
  });
  return {
    ids,
    vocabulary: createVocabulary({ model: { vocab: Object.fromEntries(vocab) }, decoder: { type: "ByteLevel" } }),
  };
}

export const tokens = {
  make: engine.make,
  check({ input, options: given, finish }, random) {
    const options = { ...given, generateId };
    const bytes = new TextEncoder().encode(input);
    if (bytes.length > 0 && random.oneIn(8)) bytes[random.below(bytes.length)] = 0x80 + random.below(0x80);
    const whole = createParser(options);
    const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
    const expected = fold([...whole.push(text), ...whole.finish(finish)]);

    const { ids, vocabulary } = tokenized(random.split(bytes));
    const parser = createParser({ ...options, vocabulary });
    assert.deepEqual(
      fold([...random.split(ids).flatMap((some) => parser.pushTokens(some)), ...parser.finish(finish)]),
      expected,
    );
    const reasons = expected.some(({ type }) => type === "reasoning");
    assert.ok(
      parser.reasoningTokens > 0 === reasons && parser.reasoningTokens <= ids.length,
      "reasoning is miscounted",
    );

    const { sink, events } = recordingSink();
    const batch = createTokenBatch(sink, vocabulary);
    const streams = [batch.open(options), batch.open(options)];
    for (const some of random.split(ids))
      batch.step(
        some.flatMap(() => streams),
        some.flatMap((id) => [id, id]),
      );
    for (const stream of streams) {
      batch.finish(stream, finish);
      sameInBatch(fold(events[stream] ?? []), expected);
      assert.equal(batch.reasoningTokens(stream), parser.reasoningTokens, "the counts of reasoning differ");
    }
  },
};
