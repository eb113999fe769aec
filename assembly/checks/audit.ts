// What the checked build records for the fuzzer and the tests: the work done, and a log of one stream's input.
// In the release build every function here is empty.
import { Entry } from "../abi/audit";

export const CHECKED = !ASC_NO_ASSERT;

const ENTRY_BYTES = 12;
const LOG_BYTES = ENTRY_BYTES << 18;

/** Units of text that have been read or copied, by any stream. */
let work: f64 = 0;
let audited: usize = 0;
/** Units that the audited stream's window has dropped from its start. */
let offset = 0;
let log: usize = 0;
let logBytes = 0;

export function countWork(units: i32): void {
  if (CHECKED) work += units;
}

export function workDone(): f64 {
  return work;
}

/** Starts a log of this stream, which from now on takes no fast path. 0 stops it. Returns the log's address. */
export function auditStream(stream: usize): usize {
  if (!log) log = heap.alloc(LOG_BYTES);
  audited = stream;
  offset = logBytes = 0;
  return log;
}

export function auditLength(): i32 {
  return logBytes / ENTRY_BYTES;
}

export function isAudited<S>(stream: S): bool {
  return CHECKED && changetype<usize>(stream) == audited;
}

/** Logs a span of the stream's window. */
export function audit<S>(stream: S, entry: Entry, from: i32, to: i32): void {
  if (!CHECKED || !isAudited(stream) || to <= from) return;
  assert(logBytes < LOG_BYTES);
  store<i32>(log + logBytes, entry);
  store<i32>(log + logBytes, offset + from, 4);
  store<i32>(log + logBytes, offset + to, 8);
  logBytes += ENTRY_BYTES;
}

export function auditTrim<S>(stream: S, count: i32): void {
  if (isAudited(stream)) offset += count;
}

export function auditFree<S>(stream: S): void {
  if (isAudited(stream)) audited = 0;
}
