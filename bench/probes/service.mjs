// The bytes left behind by a long or heavy use, beyond what one small stream leaves.
import assert from "node:assert/strict";
import { memoryHeld } from "./memory.mjs";

const { use, streams, withRegistry } = JSON.parse(process.argv[2]);
if (!withRegistry) delete globalThis.FinalizationRegistry;
const { createParser } = await import("toolsift");

const OPENING = 'Let me see.<tool_call>{"name": "write_file", "arguments": {"content": "';
const CLOSING = '"}}</tool_call>';
const HUGE_PIECES = 256;
const PIECE = "x".repeat(65_536);

function started() {
  const parser = createParser({ format: "hermes" });
  assert.equal(parser.push(OPENING).at(-1).type, "tool-call-delta");
  return parser;
}

function finish(parser, closing) {
  const end = [...parser.push(closing), ...parser.finish("stop")].at(-1);
  assert.equal(end.status, "complete");
  return end.arguments.length;
}

const USES = {
  finished() {
    for (let count = 0; count < streams; count++) finish(started(), CLOSING);
  },
  abandoned() {
    for (let count = 0; count < streams; count++) started();
  },
  /** Arguments that come before their name are all held in the core, which is the most that a stream can take. */
  huge() {
    const parser = createParser({ format: "hermes" });
    parser.push('<tool_call>{"arguments": {"content": "');
    for (let count = 0; count < HUGE_PIECES; count++) parser.push(PIECE);
    assert.ok(finish(parser, '"}, "name": "write_file"}</tool_call>') > HUGE_PIECES * PIECE.length);
  },
};

finish(started(), CLOSING);
const before = await memoryHeld();
USES[use]();
const after = await memoryHeld();
finish(started(), CLOSING);
console.log(
  JSON.stringify({
    left: after.heap + after.wasm - before.heap - before.wasm,
    resident: after.resident - before.resident,
    peak: process.resourceUsage().maxRSS * 1024 - before.resident,
  }),
);
