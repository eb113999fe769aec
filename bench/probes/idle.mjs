// The bytes that each of many open streams holds, after reading `opening`.
import assert from "node:assert/strict";
import { createParser } from "toolsift";
import { FIFTY_TOOLS } from "../workloads/tools.mjs";
import { memoryHeld } from "./memory.mjs";

/** Enough that the steps in which WASM memory grows hardly show. */
const STREAMS = 100_000;
const { format, opening, lastEvent } = JSON.parse(process.argv[2]);

function open() {
  const parser = createParser({ format, tools: FIFTY_TOOLS });
  assert.equal(opening.flatMap((chunk) => parser.push(chunk)).at(-1)?.type, lastEvent);
  return parser;
}

open().dispose();
const parsers = new Array(STREAMS).fill(null);
const before = await memoryHeld();
for (let at = 0; at < STREAMS; at++) parsers[at] = open();
const after = await memoryHeld();
for (const parser of parsers) parser.finish();
console.log(JSON.stringify({ heap: (after.heap - before.heap) / STREAMS, wasm: (after.wasm - before.wasm) / STREAMS }));
