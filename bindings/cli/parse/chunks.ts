/** Cuts text into pieces of `size` characters, wherever its reads happened to end. Yields each read's pieces. */
export async function* inChunks(
  texts: AsyncIterable<string> | Iterable<string>,
  size: number | undefined,
): AsyncGenerator<string[]> {
  let chunk = "";
  let length = 0;
  for await (const text of texts) {
    if (size === undefined) {
      yield [text];
      continue;
    }
    const chunks: string[] = [];
    for (const character of text) {
      chunk += character;
      if (++length < size) continue;
      chunks.push(chunk);
      chunk = "";
      length = 0;
    }
    yield chunks;
  }
  if (chunk) yield [chunk];
}
