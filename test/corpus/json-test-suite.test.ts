import assert from "node:assert/strict";
import { test } from "vitest";
import { chunkings, read } from "../parser/json/support.ts";
import { readLines } from "./files.ts";

const files = readLines("json-test-suite/parsing.jsonl");

function judge(text) {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return undefined;
  }
}

test("the suite has files to accept and files to refuse", () => {
  for (const prefix of ["y_", "n_"]) assert.ok(files.some(({ name }) => name.startsWith(prefix)));
});

// An i_ file may go either way, and goes the way of JSON.parse.
test.each(files)("$name", ({ name, base64 }) => {
  const bytes = new Uint8Array(Buffer.from(base64, "base64"));
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  const valid = judge(text);
  const whole = read([text]);
  assert.equal(whole.status === "complete", name.startsWith("i_") ? Boolean(valid) : name.startsWith("y_"));
  if (valid) assert.deepEqual(whole.value, valid.value);
  assert.deepEqual(whole.replayed, whole.value);
  // Replaying checks every path, which is slow in the one file that nests 500 deep.
  const most = bytes.length < 1000 ? undefined : 4;
  for (const input of [text, bytes])
    for (const chunks of chunkings(input).slice(0, most)) assert.deepEqual(read(chunks), whole);
});
