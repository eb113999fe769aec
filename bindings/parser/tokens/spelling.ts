/** Turns a token as `tokenizer.json` spells it into what it stands for, as that file's `decoder` says. */
import { describe, ToolsiftError } from "../../shared/errors.js";
import { isObject, type JsonObject } from "../../shared/json.js";

/** A token's text, or its bytes if they are not whole UTF-8 characters. */
export type Piece = string | Uint8Array;

/** `isAdded` is true for the tokens of `added_tokens`. */
export type Decode = (spelling: string, isAdded: boolean) => Piece;

export const invalidVocabulary = (problem: string): ToolsiftError =>
  new ToolsiftError("invalid-vocabulary", `This tokenizer cannot be used: ${problem}.`);

const utf8 = /* @__PURE__ */ new TextDecoder("utf-8", { ignoreBOM: true });

/** Bytes that spell U+FFFD itself also stay bytes, which does no harm. */
function pieceOf(bytes: Uint8Array): Piece {
  const text = utf8.decode(bytes);
  return text.includes("\ufffd") ? bytes : text;
}

/** A byte-level tokenizer spells a visible Latin-1 byte as itself, and the others from U+0100 on: `Ġ` is a space. */
function byteLevel(): Decode {
  const hidden = [...Array(256).keys()].filter((byte) => !/[!-~¡-¬®-ÿ]/.test(String.fromCharCode(byte)));
  const byteOf = (code: number) => (code < 0x100 ? code : hidden[code - 0x100]);
  return (spelling, isAdded) => {
    if (isAdded) return spelling;
    const bytes: number[] = [];
    for (let at = 0; at < spelling.length; at++) {
      const byte = byteOf(spelling.charCodeAt(at));
      if (byte === undefined) return spelling;
      bytes.push(byte);
    }
    return bytes.every((byte) => byte < 0x80) ? String.fromCharCode(...bytes) : pieceOf(Uint8Array.from(bytes));
  };
}

/** A byte-fallback tokenizer spells what it has no token for in bytes, such as `<0xE2>`. */
const byteFallback: Decode = (spelling) => {
  const hex = /^<0x([\da-f]{2})>$/i.exec(spelling)?.[1];
  return hex ? pieceOf(Uint8Array.of(Number.parseInt(hex, 16))) : spelling;
};

function replacing(old: unknown, content: unknown): Decode {
  if (typeof old !== "string" || typeof content !== "string")
    throw invalidVocabulary("its decoder replaces something other than one string with another");
  return (spelling) => spelling.replaceAll(old, () => content);
}

function stepsOf(decoder: unknown): Decode[] {
  const { type, decoders, pattern, content, replacement }: JsonObject = isObject(decoder) ? decoder : {};
  if (type === "Sequence" && Array.isArray(decoders)) return decoders.flatMap(stepsOf);
  if (type === "ByteLevel") return [byteLevel()];
  if (type === "ByteFallback") return [byteFallback];
  if (type === "Replace") return [replacing(isObject(pattern) && pattern.String, content)];
  if (type === "Metaspace") return [replacing(replacement ?? "▁", " ")];
  // `Strip` drops the space at the start of a whole text. An output follows its prompt, so it keeps that space.
  if (type === "Fuse" || type === "Strip") return [];
  throw invalidVocabulary(`its decoder is ${describe(type ?? decoder)}, and not byte-level or byte-fallback`);
}

export function decodeFor(decoder: unknown): Decode {
  const steps = stepsOf(decoder);
  return (spelling, isAdded) =>
    steps.reduce<Piece>((piece, step) => (typeof piece === "string" ? step(piece, isAdded) : piece), spelling);
}
