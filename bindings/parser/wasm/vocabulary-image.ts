/** A vocabulary as the core reads it. It is laid out once, and copied into each instance that needs it. */
import { Entry } from "../../../assembly/abi/tokens.js";
import type { Instance } from "./instance.js";

type Piece = string | Uint8Array | undefined;

const SET_BYTES = 16;
const NO_UNITS = 0xffff;
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/** A text's ASCII characters. Any letter stands for all, so that most tokens share a few sets, which stay in the cache. */
const asciiOf = (text: string): string => text.replace(/[^\0-@[-`{-\x7f]+/g, "") + (/[a-z]/i.test(text) ? "a" : "");

function writeSet(bytes: Uint8Array, place: number, ascii: string): void {
  for (const character of ascii.replace("a", LETTERS)) {
    const unit = character.charCodeAt(0);
    bytes[place + (unit & 15)] = (bytes[place + (unit & 15)] as number) | (1 << (unit >> 4));
  }
}

function layOut(pieces: readonly Piece[]): Uint8Array {
  let place = pieces.length * Entry.Size;
  let size = pieces.reduce((sum, piece) => sum + 2 * (piece?.length ?? 0), place);
  const setPlaces = new Map<string, number>();
  const setOfPiece = pieces.map((piece) => {
    const ascii = typeof piece === "string" ? asciiOf(piece) : "";
    if (!setPlaces.has(ascii)) {
      setPlaces.set(ascii, size);
      size += SET_BYTES;
    }
    return setPlaces.get(ascii) as number;
  });
  const bytes = new Uint8Array(size);
  const view = new DataView(bytes.buffer);
  for (const [ascii, setPlace] of setPlaces) writeSet(bytes, setPlace, ascii);

  pieces.forEach((piece, id) => {
    const entry = id * Entry.Size;
    const write = (field: Entry, value: number) => view.setUint16(entry + field, value, true);
    write(Entry.HighestUnit, NO_UNITS);
    if (piece === undefined) return;
    view.setUint32(entry + Entry.Text, place, true);
    view.setUint32(entry + Entry.Ascii, setOfPiece[id] as number, true);
    if (typeof piece === "string" && piece !== "") {
      let highest = 0;
      for (let at = 0; at < piece.length; at++) {
        view.setUint16(place + 2 * at, piece.charCodeAt(at), true);
        highest = Math.max(highest, piece.charCodeAt(at));
      }
      write(Entry.HighestUnit, highest);
      write(Entry.LastUnit, piece.charCodeAt(piece.length - 1));
      write(Entry.Length, 2 * piece.length);
    } else {
      if (typeof piece !== "string") bytes.set(piece, place);
      write(Entry.Length, piece.length);
      write(Entry.IsBytes, 1);
    }
    place += 2 * piece.length;
  });
  return bytes;
}

export class VocabularyImage {
  readonly idCount: number;
  private readonly bytes: Uint8Array;
  private readonly addresses = new WeakMap<Instance, number>();

  constructor(pieces: readonly Piece[]) {
    this.idCount = pieces.length;
    this.bytes = layOut(pieces);
  }

  addressIn(instance: Instance): number {
    let address = this.addresses.get(instance);
    if (address === undefined) {
      address = instance.loadTable(this.bytes);
      this.addresses.set(instance, address);
    }
    return address;
  }
}
