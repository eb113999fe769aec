/** Rules for values that are written as bare text between tags, and so have no type but the one that a schema gives. */
import { Type } from "../../../../assembly/abi/value-types.js";
import { spellings } from "../../../format/patterns.js";
import { pairedTags } from "../../../parser/compiler/tagged-bodies.js";
import { tryParse } from "../../../shared/json.js";
import { type Layout, verbatimOf } from "../../write/layout.js";
import { jsonTypeOf } from "../../write/literals.js";
import { ANY, ANY_STRING, type Shape, typeOf } from "../schema/shapes.js";
import { isPlain, jsonDialect, pythonDialect, run } from "./dialects.js";
import { pairOpeners, valueEnders } from "./hazards.js";
import { characters, choice, type Expression, repeat, sequence, text } from "./rules.js";
import type { Values } from "./values.js";

/** For each type but string: its bits, what its JSON can start with, and its name in `python`. */
const OTHER_TYPES = [
  { type: "number", bits: Type.Number | Type.Integer, starts: [..."-0123456789"] },
  { type: "boolean", bits: Type.Boolean, starts: ["true", "false"], python: "booleans" },
  { type: "null", bits: Type.Null, starts: ["null"], python: "null" },
  { type: "array", bits: Type.Array, starts: ["["], python: "lists" },
  { type: "object", bits: Type.Object, starts: ["{"], python: "objects" },
] as const;

/** The `Type` bits that the parser will allow for a value of these shapes. */
export function typesOf(shapes: readonly Shape[]): number {
  const bitsOf = (shape: Shape) => {
    if (shape.kind === "number" && shape.whole) return Type.Integer;
    return OTHER_TYPES.find(({ type }) => type === typeOf(shape))?.bits ?? Type.String;
  };
  return shapes.reduce((bits, shape) => bits | bitsOf(shape), 0) || Type.Any;
}

/** Whether `shapes` allow every value that the parser would read as `type`. */
function takesAll(shapes: readonly Shape[], type: string, types: number): boolean {
  const ofType = shapes.filter((shape) => typeOf(shape) === type);
  if (type === "boolean") return ofType.length >= 2;
  return ofType.some((shape) => {
    if (shape.kind === "number")
      return shape.least === -Infinity && shape.most === Infinity && !(shape.whole && types & Type.Number);
    if (shape.kind === "array")
      return shape.rest === ANY && !shape.leading.length && !shape.least && shape.most === Infinity;
    if (shape.kind === "object") return shape.other === ANY && shape.properties.length === 0;
    return type === "null";
  });
}

export class BareValues {
  private readonly enders: readonly string[];

  /** `closer` is the text that follows a value. */
  constructor(
    private readonly values: Values,
    private readonly layout: Layout,
    private readonly closer: string,
  ) {
    const { syntax } = layout;
    this.enders = values.isChecked && syntax?.type === "tagged" ? [...spellings(syntax.close)] : valueEnders(layout);
  }

  /** The ways to write `shape`, one of a value's `shapes`, where the parser allows the `Type` bits `types`. */
  spell(shape: Shape, shapes: readonly Shape[], types: number): Expression[] {
    const { rules } = this.values;
    if (typeOf(shape) !== "string") {
      // The parser reads Python's spellings only where they cannot be strings.
      const spelling = OTHER_TYPES.find(({ type }) => type === typeOf(shape));
      const isPython = spelling && "python" in spelling && this.layout.python?.includes(spelling.python);
      const dialect = isPython && !(types & Type.String) ? pythonDialect : jsonDialect;
      return this.values.literals(shape, dialect(rules, this.enders));
    }

    const verbatim = verbatimOf(this.layout);
    const markers = verbatim ? [...this.enders, verbatim.open] : this.enders;
    const others = OTHER_TYPES.filter(({ bits }) => bits & types);
    if (shape.kind === "constant") {
      const value = String(shape.value);
      // In `enum: ["1", 2]`, the text `1` would be read as a number.
      const isString = !others.some(({ type }) => type === jsonTypeOf(tryParse(value)));
      if (isString && isPlain(value, markers)) return [text(value)];
      return verbatim && isPlain(value, [verbatim.close]) ? [text(verbatim.open + value + verbatim.close)] : [];
    }

    // Likewise a string must not look like a value of another type, unless all such values are valid.
    const starts = others.filter(({ type }) => !takesAll(shapes, type, types)).flatMap(({ starts }) => starts);
    const notFirst = starts.length > 0 ? [...starts, ..." \t\r\n"] : [];
    const lengths = shape.kind === "string" ? shape : ANY_STRING;
    const plain = run(rules, lengths, { markers, followers: [this.closer], notFirst });
    const bare = lengths.most === Infinity ? sequence(plain, this.pairs()) : plain;
    if (!verbatim) return [bare];
    const inner = run(rules, lengths, {
      markers: [verbatim.close, ...(this.values.isChecked ? [] : pairOpeners(this.layout))],
      followers: [verbatim.close],
    });
    return [bare, sequence(text(verbatim.open), inner, text(verbatim.close))];
  }

  /**
   * What a value opens, it closes, so a file may contain parameters of its own. From its first pair on, nothing but the
   * tags of a pair is markup.
   */
  private pairs(): Expression {
    const { rules, isChecked } = this.values;
    const { syntax, format } = this.layout;
    if (syntax?.type !== "tagged") return "";
    const { openers, tagStarts = [], closers } = pairedTags(syntax);
    const markers = isChecked ? closers : [...openers, ...tagStarts, ...closers, ...(format.endOfTurn ?? [])];
    const inner = run(rules, ANY_STRING, { markers, followers: [this.closer] });
    const attributes = sequence(repeat(characters([..."<>/"], true)), text(">"));
    const opener = choice([
      ...openers.map(text),
      ...(tagStarts.length > 0 ? [sequence(choice(tagStarts.map(text)), attributes)] : []),
    ]);
    const pair = rules.once(`pair ${opener} ${inner}`, "pair", (self) =>
      sequence(opener, inner, repeat(self), choice(closers.map(text)), inner),
    );
    return repeat(pair);
  }
}
