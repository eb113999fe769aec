// A mixed reply as real servers send it: reasoning, prose, Chinese, and a call with source code in its arguments.
import assert from "node:assert/strict";
import { contentOf, framesFor, SERVERS } from "../../test/support/wire.mjs";
import { WRITERS } from "./markup.mjs";
import { chinese, prose, sourceCode } from "./text.mjs";
import { TOOLS } from "./tools.mjs";

/** One frame a read is a model slower than its server, and the worst case; more arrive together under load. */
export const FRAMES_PER_READ = { "1 frame a read": 1, "16 frames a read": 16 };

const reasoning = prose(4000, 1);
const text = prose(3000, 2) + chinese(700, 3);
const input = { path: "src/store.js", content: sourceCode(4000, 4) };
const output = WRITERS.hermes({ reasoning, calls: [{ name: "write_file", input }], content: text });

export const OPTIONS = { model: "Qwen/Qwen3-32B", stream: true, format: "hermes", tools: TOOLS };

export const loadTokens = async ({ tokenize }) => (await tokenize([output]))[0];

/** The body of a server's response, as reads of `size` frames. */
export function readsOf(server, tokens, size) {
  const frames = framesFor(SERVERS[server], tokens);
  const reads = [];
  for (let at = 0; at < frames.length; at += size)
    reads.push(new TextEncoder().encode(frames.slice(at, at + size).join("")));
  return reads;
}

/** Throws unless a client would read the mixed reply from these bytes. */
export function checkReply(bytes) {
  const content = contentOf(bytes);
  assert.deepEqual({ ...content, arguments: JSON.parse(content.arguments) }, { reasoning, text, arguments: input });
}
