// Runs a parser on the checked build with the fast paths off, and reads the log that the core keeps of its input.
import { readFileSync } from "node:fs";
import { createParser } from "./product.mjs";

/** The names of `Entry`, by number. */
const ENTRIES = readFileSync("assembly/abi/audit.ts", "utf8").match(/(?<=^ {2})\w+(?=,$)/gm);

/** For each chunk, then for the end: the events, and what is held after them. */
export function pushesOf(parser, chunks, finish) {
  const pushes = chunks.map((chunk) => ({ events: parser.push(chunk), held: parser.held }));
  return [...pushes, { events: parser.finish(finish), held: "" }];
}

/** The engine alone: its pushes, and the log as `{ entry, from, to }`. */
export function audited(chunks, options, finish) {
  const parser = createParser(options);
  const { exports } = parser.instance;
  const address = exports.auditStream(parser.address);
  parser.instance.refresh();
  const pushes = pushesOf(parser, chunks, finish);
  const words = new Int32Array(exports.memory.buffer, address, exports.auditLength() * 3);
  const log = [];
  for (let at = 0; at < words.length; at += 3)
    log.push({ entry: ENTRIES[words[at]], from: words[at + 1], to: words[at + 2] });
  return { pushes, log };
}

/** The units of text that the core reads and copies to parse these chunks. */
export function workFor(chunks, options) {
  const parser = createParser(options);
  const { workDone } = parser.instance.exports;
  const before = workDone();
  for (const chunk of chunks) parser.push(chunk);
  parser.finish();
  return workDone() - before;
}
