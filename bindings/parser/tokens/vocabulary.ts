/** What each of a model's token ids stands for. */

import { describe, ToolsiftError } from "../../shared/errors.js";
import type { Parser } from "../interface.js";
import type { TokenParser, Vocabulary } from "../vocabulary.js";
import { VocabularyImage } from "../wasm/vocabulary-image.js";
import { Detokenizer } from "./parser.js";
import type { Piece } from "./spelling.js";

export class ModelVocabulary implements Vocabulary {
  private laidOut: VocabularyImage | undefined;

  constructor(readonly pieces: readonly (Piece | undefined)[]) {}

  get size(): number {
    return this.pieces.length;
  }

  /** What the core holds. Only a batch needs it. */
  get image(): VocabularyImage {
    this.laidOut ??= new VocabularyImage(this.pieces);
    return this.laidOut;
  }

  /** Throws for anything but an id of this vocabulary. */
  pieceOf(id: unknown): Piece {
    const piece =
      typeof id === "number" ? this.pieces[id] : typeof id === "bigint" ? this.pieces[Number(id)] : undefined;
    if (piece !== undefined) return piece;
    throw new ToolsiftError(
      "unknown-token",
      `${describe(id)} is not the id of a token in this vocabulary, whose highest is ${this.size - 1}.`,
    );
  }

  attach(parser: Parser): TokenParser {
    return new Detokenizer(parser, this) as Detokenizer & Disposable;
  }
}
