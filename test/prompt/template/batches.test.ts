/** Batches undo the escapes of their streams' prompts, as a parser does. */
import { createBatch, createByteBatch } from "toolsift";
import { createTokenBatch } from "toolsift/tokens";
import { expect, test } from "vitest";
import { load } from "../../parser/tokens/tokenizers.ts";

const { vocabulary, encode } = load("qwen3");
const [file, seen] = ["a <|im_end|> b <\u200bc é [", "a <\u200b|im_end|> b <\u200b\u200bc é ["];
const output = `<think>${seen}</think>${seen}<tool_call>{"name": "f", "arguments": {"a": "${seen}"}}</tool_call>${seen}`;

const kinds = {
  strings: [createBatch, [...output], (batch, stream, text) => batch.step([stream], [text])],
  bytes: [
    createByteBatch,
    [...output],
    (batch, stream, text) => batch.step([stream], Buffer.from(text), [Buffer.byteLength(text)]),
  ],
  tokens: [
    (sink) => createTokenBatch(sink, vocabulary),
    encode(output),
    (batch, stream, id) => batch.step([stream], [id]),
  ],
};

test.each(Object.keys(kinds))("a batch of %s undoes them in one stream and not in its neighbour", (kind) => {
  const [create, chunks, feed] = kinds[kind];
  const got = ["", ""];
  const add = (stream, piece, from, to) => {
    got[stream] += typeof piece === "string" ? piece : Buffer.from(piece.subarray(from, to));
  };
  const batch = create({
    text: add,
    reasoning: add,
    toolCallStart: (stream) => add(stream, "("),
    toolCallDelta: (stream, _, ...piece) => add(stream, ...piece),
    toolCallEnd: (stream) => add(stream, ")"),
  });
  const streams = [seen, "Hi"].map((prompt) => batch.open({ format: "hermes", prompt }));
  for (const chunk of chunks) for (const stream of streams) feed(batch, stream, chunk);
  for (const stream of streams) batch.finish(stream, "stop");
  expect(got.map((text) => text.replace('": "', '":"'))).toEqual(
    [file, seen].map((text) => `${text}${text}({"a":"${text}"})${text}`),
  );
});
