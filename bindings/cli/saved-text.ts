/** Undoes what saving a file does to text, as the bytes arrive: its encoding, byte-order mark and CRLF. */

type Encoding = "utf-8" | "utf-16le" | "utf-16be";

/** Thrown for bytes that are not text in an encoding that the command reads. */
export class EncodingError extends Error {}

const SNIFFED_BYTES = 4;

/** By their first bytes, in hex. */
const refused: readonly (readonly [RegExp, string])[] = [
  [/^(fffe0000|0000feff)/, "is UTF-32; save it as UTF-8"],
  [/^1f8b/, "is compressed with gzip; unpack it first"],
  [/^504b0304/, "is a zip archive or an office document; save it as plain text"],
  [/^7b5c7274/, "is rich text (RTF); save it as plain text"],
];

function sniff(head: Buffer): Encoding {
  const hex = head.toString("hex", 0, SNIFFED_BYTES);
  const refusal = refused.find(([signature]) => signature.test(hex));
  if (refusal) throw new EncodingError(refusal[1]);
  // With no byte-order mark, UTF-16 shows by the zero half of an ASCII character.
  if (/^(fffe|(?!00)..00(?!00)..00)/.test(hex)) return "utf-16le";
  if (/^(feff|00(?!00)..00(?!00)..)/.test(hex)) return "utf-16be";
  return "utf-8";
}

/** Joins the first pieces until they show the encoding. */
async function* withWholeHead(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const piece of bytes) {
    const joined: Buffer = head ? Buffer.concat([head, piece]) : piece;
    head = head && joined.length < SNIFFED_BYTES ? joined : undefined;
    if (!head) yield joined;
  }
  if (head) yield head;
}

/** Invalid bytes become U+FFFD, and `onInvalid` hears of the first. */
async function* decode(bytes: AsyncIterable<Buffer>, onInvalid: (problem: string) => void): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  // A strict decoder loses the piece that it throws on, so it only checks.
  let checker: TextDecoder | undefined;
  const read = (piece?: Buffer): string => {
    const options = { stream: piece !== undefined };
    try {
      checker?.decode(piece, options);
    } catch {
      onInvalid(`is not valid ${checker?.encoding.toUpperCase()} (it may be cut short, or saved as ANSI or Latin-1)`);
      checker = undefined;
    }
    return decoder?.decode(piece, options) ?? "";
  };
  for await (const piece of withWholeHead(bytes)) {
    if (!decoder) {
      decoder = new TextDecoder(sniff(piece));
      checker = new TextDecoder(decoder.encoding, { fatal: true });
    }
    yield read(piece);
  }
  yield read();
}

export async function* savedText(
  bytes: AsyncIterable<Buffer>,
  onInvalid: (problem: string) => void,
): AsyncGenerator<string> {
  // A piece's last CR waits to see whether a line feed follows.
  let heldReturn = "";
  for await (const piece of decode(bytes, onInvalid)) {
    const text = (heldReturn + piece).replaceAll("\r\n", "\n");
    heldReturn = text.endsWith("\r") ? "\r" : "";
    yield heldReturn ? text.slice(0, -1) : text;
  }
  yield heldReturn;
}

/** The bytes as the library itself reads them. */
export async function* verbatimText(bytes: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  for await (const piece of bytes) yield decoder.decode(piece, { stream: true });
  yield decoder.decode();
}
