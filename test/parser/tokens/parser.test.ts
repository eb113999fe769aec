import { createParser } from "toolsift";
import * as core from "toolsift/core";
import { hermes } from "toolsift/formats";
import { createVocabulary } from "toolsift/tokens";
import { describe, expect, test } from "vitest";
import { hermesCall } from "../../support/calls.ts";
import { casesIn } from "../../support/cases.ts";
import { fixedIds, fold, pieces, segmentsOf } from "../../support/events.ts";
import { expectError, reasoning, text } from "../../support/outcomes.ts";
import { load } from "./tokenizers.ts";

const cases = casesIn("test/cases").filter(({ input }) => input.length < 2000);
const tokenizers = { qwen3: load("qwen3"), gemma3: load("gemma3") };

describe.each(Object.entries(tokenizers))("with the tokenizer of %s", (_name, { vocabulary, encode, decode }) => {
  const parserOf = (options) => createParser({ format: "hermes", ...fixedIds, ...options, vocabulary });

  test("each case's ids give what their text gives, one at a time and several", () => {
    for (const [at, { id, input, options, finish }] of cases.entries()) {
      const ids = encode(input);
      const parser = parserOf(options);
      const events = [
        ...pieces(ids, at % 2 ? 1 : 5).flatMap((some) => parser.pushTokens(some)),
        ...parser.finish(finish),
      ];
      expect(fold(events), id).toEqual(segmentsOf([ids.length > 0 ? decode(ids) : ""], options, finish));
    }
  });

  test("ids from all over the vocabulary stand for what the tokenizer says", () => {
    for (let id = 0; id < vocabulary.size - 30; id += id < 600 ? 1 : 37) {
      const parser = parserOf({ format: {} });
      const events = [...parser.push("a"), ...parser.pushTokens([id]), ...parser.finish()];
      expect(fold(events), `id ${id}`).toEqual([text(`a${decode([id])}`)]);
    }
  });

  test("a character in several tokens comes out whole, and counts as all of them", () => {
    const ids = encode("𓀀");
    const parser = parserOf({ startInReasoning: true });
    expect(ids.length).toBeGreaterThan(2);
    expect(ids.map((id) => parser.pushTokens([id]))).toEqual([...ids.slice(1).map(() => []), [reasoning("𓀀")]]);
    expect(parser.reasoningTokens).toBe(ids.length);
  });
});

const { vocabulary, encode } = tokenizers.qwen3;
const parserOf = (options?) => createParser({ format: "hermes", ...fixedIds, vocabulary, ...options });

test("a list gives the events of one push, with the arguments so far", () => {
  const output = `<think>Let me see.</think>One moment.${hermesCall('{"city": "San Francisco"}')}`;
  const options = { partialArguments: true };
  expect(parserOf(options).pushTokens(encode(output))).toEqual(parserOf(options).push(output));
});

test.each([
  ["<think>\n", "First, add them.\n", "</think>\n\nFour."],
  ["<think>", "So a < b, and </b> is no tag", `${hermesCall("{}")}Done.`],
  ["<think>", "Cut at </thi", ""],
  ["<think>", "x <<<< y </ z", "</think>"],
  ["No reasoning.", "", ""],
])("counts the tokens of reasoning between %j, %j and %j", (before, thought, after) => {
  const parser = parserOf();
  parser.pushTokens([before, thought, after].flatMap(encode));
  parser.finish("stop");
  expect(parser.reasoningTokens).toBe(encode(thought).length);
});

test("counts a long thought that was held to its closer", () => {
  const thought = encode("So far, so good. ".repeat(400));
  const parser = parserOf({ startInReasoning: "unknown" });
  parser.pushTokens([...thought, ...encode("</think>Yes.")]);
  // The closer is counted in place of the thought's first few tokens.
  expect(thought.length - parser.reasoningTokens).toBeLessThanOrEqual(2);
});

test("counts a token that gives text at once, and reasoning later", () => {
  const vocabulary = createVocabulary({ model: { vocab: { ".<|channel>t": 0 } }, decoder: { type: "ByteLevel" } });
  const parser = createParser({ format: "gemma4", vocabulary });
  expect([...parser.pushTokens([0]), ...parser.finish()]).toEqual([text("."), reasoning("t")]);
  expect(parser.reasoningTokens).toBe(1);
});

test.each([Int32Array, Uint32Array, BigInt64Array])("takes ids in a typed array, %#", (List) => {
  const ids = List.from(encode("Hello there"), List === BigInt64Array ? BigInt : Number);
  expect(parserOf().pushTokens(ids)).toEqual([text("Hello there")]);
});

test("toolsift/core takes a vocabulary too", () => {
  const parser = core.createParser({ format: hermes, vocabulary });
  expect([parser.pushTokens(encode("Hi <tool")), parser.held]).toEqual([[text("Hi ")], "<tool"]);
  parser[Symbol.dispose]();
  expectError(() => parser.pushTokens([]), "finished");
});

describe("misuse", () => {
  test.each([vocabulary.size, -1, 1.5, 2 ** 32, Number.NaN, "5", "length", null])(
    "the id %j is refused, and nothing is read",
    (id) => {
      const parser = parserOf();
      expectError(() => parser.pushTokens([...encode("Lost"), id]), "unknown-token", String(id));
      expect(parser.pushTokens(encode("Kept"))).toEqual([text("Kept")]);
    },
  );

  test.each([5, "Hello", undefined, null])("%j is no list of ids", (ids) => {
    expectError(() => parserOf().pushTokens(ids), "invalid-chunk", "a list of ids");
  });

  test("ids need a vocabulary", () => {
    expectError(() => parserOf({ vocabulary: { model: {} } }), "invalid-option", "createVocabulary");
    for (const partialArguments of [true, false])
      expectError(
        () => parserOf({ vocabulary: null, partialArguments }).pushTokens([1]),
        "invalid-option",
        "vocabulary",
      );
  });

  const decoder = { type: "ByteLevel" };
  test.each([
    ['{"model": {}}', "JSON.parse"],
    [new Uint8Array(4), "JSON.parse"],
    [{ chat_template: "" }, "not tokenizer_config.json"],
    [{ model: { vocab: {} }, decoder: { type: "WordPiece" } }, '"WordPiece"'],
    [{ model: { vocab: { a: 2 ** 30 } }, decoder }, 'the id of "a"'],
    [{ model: { vocab: {} }, added_tokens: [{ id: 1 }], decoder }, "token 1 must be a string"],
  ])("%j is no tokenizer", (tokenizer, message) => {
    expectError(() => createVocabulary(tokenizer), "invalid-vocabulary", message);
  });
});

test("reads a Unigram tokenizer, keeps the first space, and knows a gap among the ids", () => {
  const unigram = createVocabulary({
    model: {
      type: "Unigram",
      vocab: [
        ["▁Hi", 0],
        ["<0xC3>", 0],
        ["<0xA9>", 0],
      ],
    },
    added_tokens: [{ id: 4, content: "</s>" }],
    decoder: { type: "Sequence", decoders: [{ type: "Metaspace" }, { type: "ByteFallback" }, { type: "Strip" }] },
  });
  const parser = parserOf({ vocabulary: unigram });
  expect(parser.pushTokens([0, 1, 2, 4])).toEqual([text(" Hié</s>")]);
  expectError(() => parser.pushTokens([3]), "unknown-token");
});
