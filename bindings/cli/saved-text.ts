/** Turns a saved file's bytes into the text that was saved, as they arrive. */
import { pipeline } from "node:stream";
import { DecodeStream } from "encoding-sniffer";

/** Given only the three bytes of a byte-order mark to look at, the library reads nothing else as a sign of an encoding. */
const decode = (bytes: AsyncIterable<Buffer>): AsyncIterable<string> =>
  // A failure to read reaches the caller through the stream.
  pipeline(bytes, new DecodeStream({ defaultEncoding: "utf-8", maxBytes: 3 }), () => {});

/** UTF-8, or UTF-16 after a byte-order mark. The mark is dropped, CRLF becomes a line feed, and invalid bytes U+FFFD. */
export async function* savedText(bytes: AsyncIterable<Buffer>): AsyncGenerator<string> {
  // A piece's last CR waits to see whether a line feed follows.
  let heldReturn = "";
  for await (const piece of decode(bytes)) {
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
