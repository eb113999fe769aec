/**
 * A long text as UTF-8, in pages that are used over and over. New memory for each prompt costs a page fault every 4 KB,
 * and makes the garbage collector's full passes three times as frequent.
 */
export const PAGE_BYTES = 32_768;
/** The most pages that are kept for later. */
const MOST_SPARE = 128;
/** A page with less room than this may not take another character. */
const LONGEST_CHARACTER = 4;

const spare: Uint8Array<ArrayBuffer>[] = [];
const utf8 = /* @__PURE__ */ new TextEncoder();

/** The pieces, joined. No character lies across two pages. */
export function toPages(pieces: Iterable<string>): Uint8Array<ArrayBuffer>[] {
  const pages = [];
  let room = new Uint8Array(0);
  const filled = () => new Uint8Array(room.buffer, 0, room.byteOffset);
  for (let rest of pieces)
    while (rest !== "") {
      if (room.length < LONGEST_CHARACTER) {
        if (room.byteOffset > 0) pages.push(filled());
        room = spare.pop() ?? new Uint8Array(PAGE_BYTES);
      }
      const { read, written } = utf8.encodeInto(rest, room);
      room = room.subarray(written);
      rest = rest.slice(read);
    }
  return room.byteOffset > 0 ? [...pages, filled()] : pages;
}

export const fromPages = (pages: readonly (Uint8Array | ArrayBuffer)[]): string =>
  pages.map((page) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(page)).join("");

/** Empties the list. Nothing may read its pages afterwards, since another request will write over them. */
export function releasePages(pages: Uint8Array<ArrayBuffer>[]): void {
  for (const { buffer } of pages.splice(0)) if (spare.length < MOST_SPARE) spare.push(new Uint8Array(buffer));
}
