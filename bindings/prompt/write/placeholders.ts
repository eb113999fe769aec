/** Splits and fills the strings of a written form, such as `<function={name}>`. */
import { WRITTEN_PLACEHOLDER } from "../../format/patterns.js";

export type Placeholder = "name" | "arguments" | "id" | "index" | "number" | "key" | "value" | "type";

/** Maps the literal runs and the placeholders of `text`, in order. `before` is all of `text` before the piece. */
export function mapPieces<T>(
  text: string,
  literal: (run: string, before: string) => T,
  placeholder: (kind: Placeholder, before: string) => T,
): T[] {
  let before = "";
  return text.split(WRITTEN_PLACEHOLDER).map((part, at) => {
    const piece = at % 2 === 0 ? literal(part, before) : placeholder(part as Placeholder, before);
    before += at % 2 === 0 ? part : `{${part}}`;
    return piece;
  });
}

/** Fills in one pass, so that a value which holds `{key}` stays as it is. */
export const fill = (text: string, placeholder: (kind: Placeholder, before: string) => string): string =>
  mapPieces(text, (run) => run, placeholder).join("");

/** The length of a layout's `call` up to the end of its name. Some formats write the name twice. */
export const endOfName = (call: string): number =>
  (call.split("{arguments}")[0] as string).lastIndexOf("{name}") + "{name}".length;
