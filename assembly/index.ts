// The core's exports. Each call returns before any caller's code runs, so no stream is ever "current".
import { Ending } from "./abi/options";
import { Kind } from "./abi/results";
import { PlainChunk } from "./engine/plain-chunk";
import { readUnits, run } from "./engine/run";
import { MAILBOX } from "./output/records";
import { Node } from "./state/graph";
import { NEVER_PASSES, Stream } from "./state/stream";
import { PADDING_BYTES } from "./text/buffer";
import { INPUT } from "./text/input";

export { pushStep } from "./engine/batch";
export { createDiffer, differBytes, differEnd, differNext, differUnits, freeDiffer } from "./json/differ";
export * from "./tokens/index";
export * from "./transcoder/index";

export function input(): usize {
  return INPUT;
}

export function mailbox(): usize {
  return MAILBOX;
}

/** Room for a compiled format. It is never freed. */
export function allocate(bytes: usize): usize {
  return heap.alloc(bytes + PADDING_BYTES);
}

export function createStream(program: Node, options: i32, held: i32, nesting: i32, name: i32, key: i32): Stream {
  return new Stream(program, options, held, nesting, name, key);
}

export function freeStream(s: Stream): void {
  s.free();
}

/** Takes `count` UTF-16 units of the prefill from the input buffer. They are read with the first chunk. */
export function prefill(s: Stream, count: i32): void {
  s.window.appendUnits(INPUT, count);
  s.window.own();
  s.prefillEnd = s.window.length;
}

/** Reads `count` UTF-16 units from the input buffer. Returns as `endRecords` does. */
export function pushUnits(s: Stream, count: i32): Kind {
  return PlainChunk.passes(s, INPUT, count) ? s.passes : readUnits(s, INPUT, count, true);
}

/** Reads `count` UTF-8 bytes from the input buffer. */
export function pushBytes(s: Stream, count: i32, fromString: bool): Kind {
  s.window.appendBytes(INPUT, count, fromString);
  return run(s, 0, false);
}

export function answer(s: Stream, value: i32): Kind {
  return run(s, value, false);
}

export function finish(s: Stream, ending: Ending): Kind {
  s.ending = ending;
  s.window.close();
  return run(s, 0, false);
}

/** The address and length of the input that is held. */
export function heldText(s: Stream): usize {
  // With that unit in the window, the next chunk must not pass it.
  if (s.window.pendingUnit) s.passes = NEVER_PASSES;
  s.window.takePendingUnit();
  return s.address(s.heldFrom);
}

export function heldLength(s: Stream): i32 {
  return s.window.length - s.heldFrom;
}
