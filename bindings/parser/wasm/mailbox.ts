/**
 * Reads the records that the core writes. A few words at a fixed address, the mailbox, say where they are.
 *
 * All streams share one record buffer, which works as a stack: the core writes from the floor upwards. While records
 * are being read, a callback may use another parser, so the reader raises the floor over them, and lowers it after.
 * A record is known by its byte offset, since that other parser may also move the buffer.
 */
import { type Kind, Mailbox, Record } from "../../../assembly/abi/results.js";
import type { Instance } from "./instance.js";

const word = ({ words, mailbox }: Instance, index: Mailbox): number => words[mailbox + index] as number;

const recordWord = (instance: Instance, at: number, index: Record): number =>
  instance.words[((word(instance, Mailbox.Buffer) + at) >>> 2) + index] as number;

export const recordsFloor = (instance: Instance): number => word(instance, Mailbox.From);

export const recordsEnd = (instance: Instance): number => word(instance, Mailbox.To);

export function setRecordsFloor({ words, mailbox }: Instance, floor: number): void {
  words[mailbox + Mailbox.From] = floor;
}

/** A record's kind, with its detail above `Record.DetailShift`. */
export const recordHead = (instance: Instance, at: number): number => recordWord(instance, at, Record.Head);

/** In bytes, with any inline text. */
export function recordSize(instance: Instance, at: number): number {
  const isInline = recordWord(instance, at, Record.Start) === Record.Inline;
  return Record.Words * 4 + (isInline ? (recordWord(instance, at, Record.Length) * 2 + 3) & ~3 : 0);
}

/** A record's text. A span is cut from `chunk`, counting from `offset`. */
export function recordText(instance: Instance, at: number, chunk: string, offset: number): string {
  const { words } = instance;
  const record = (word(instance, Mailbox.Buffer) + at) >>> 2;
  const start = words[record + Record.Start] as number;
  const length = words[record + Record.Length] as number;
  if (start === Record.Inline) return instance.text((record + Record.Words) * 2, length);
  return chunk.slice(offset + start, offset + start + length);
}

/** The delta of a `Kind.Rewritten` result. */
export const rewrittenText = (instance: Instance, result: Kind): string =>
  instance.text((instance.mailbox + Mailbox.Rewritten) * 2, result >> Record.DetailShift);

/** The deltas that the core has gathered since the last records, which come before the present ones. */
export function takeGathered(instance: Instance): string {
  const length = word(instance, Mailbox.GatheredLength);
  if (length === 0) return "";
  instance.words[instance.mailbox + Mailbox.GatheredLength] = 0;
  return instance.text(word(instance, Mailbox.Gathered) >>> 1, length);
}
