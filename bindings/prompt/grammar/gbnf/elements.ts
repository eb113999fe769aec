/** Rules for arguments that are nested elements: `<tags><item>red</item></tags>`. */
import { Type } from "../../../../assembly/abi/value-types.js";
import type { ElementsBody } from "../../../format/types.js";
import { elementTag, type Layout } from "../../write/layout.js";
import type { ArrayShape, ObjectShape, Value } from "../schema/shapes.js";
import { BareValues, typesOf } from "./bare-values.js";
import { bareKey } from "./dialects.js";
import { spelled } from "./gaps.js";
import { canWriteKey, OTHER_KEY, type Parameters } from "./parameters.js";
import { type Expression, sequence, text } from "./rules.js";
import { type Run, runOf, type Values } from "./values.js";

/** What the parser knows of a value: its `Type` bits, and whether it also knows those of its members for sure. */
interface Known {
  readonly types: number;
  readonly isExact: boolean;
}

const UNKNOWN: Known = { types: Type.Any, isExact: false };
const MAY_BE_EMPTY = Type.String | Type.Array | Type.Object;

export class Elements {
  private readonly bare: BareValues;

  /** `id` tells this layout's rules from another's. */
  constructor(
    private readonly values: Values,
    private readonly layout: Layout,
    private readonly syntax: ElementsBody,
    private readonly id: string,
  ) {
    this.bare = new BareValues(values, layout, syntax.close.split("{key}")[0] ?? "");
  }

  arguments(shape: ObjectShape, { path, shapes, typesOf }: Parameters): Expression {
    // No grammar can say that a closing tag repeats a key of the model's choice.
    if (shape.other) this.values.budget.loosened(path, "that a further key's element is closed by its name");
    return runOf(this.members(shape, (key) => ({ types: typesOf(key), isExact: shapes.length === 1 })));
  }

  private members(shape: ObjectShape, knownOf: (key: string, value: Value) => Known): Run {
    const { rules } = this.values;
    const { open, close } = this.syntax;
    return this.values.members(shape, {
      declared: ({ key, value }) =>
        canWriteKey(key, this.layout) ? this.element(key, value, knownOf(key, value)) : undefined,
      other: (value, declared) => {
        const tag = (template: string) => spelled(rules, template, () => bareKey(rules, declared, "-."));
        return sequence(tag(open), this.content(value, knownOf(OTHER_KEY, value)), tag(close));
      },
      separator: rules.space,
    });
  }

  private element(key: string, value: Value, known: Known): Expression {
    const { open, close } = this.syntax;
    return sequence(text(elementTag(open, key)), this.content(value, known), text(elementTag(close, key)));
  }

  private content(value: Value, known: Known): Expression {
    return this.values.rule(value, `${this.id} ${known.types} ${known.isExact}`, (shape) => {
      const json = () => this.bare.spell(shape, value.shapes, known.types);
      if (shape.kind !== "array" && shape.kind !== "object") return json();
      // The parser reads JSON in any element, so that stands in where elements would be ambiguous.
      if (shape.kind === "object" && (shape.other || this.looksLikeArray(shape, known))) return json();
      const children = this.children(shape, value, known);
      const onlyThis = shape.kind === "array" ? Type.Array : Type.Object;
      if (!children.mayBeEmpty || (known.types & MAY_BE_EMPTY) === onlyThis) return [runOf(children)];
      return [text(shape.kind === "array" ? "[]" : "{}"), ...(children.some ? [children.some] : [])];
    });
  }

  private looksLikeArray({ properties }: ObjectShape, { types }: Known): boolean {
    return (types & Type.Array) !== 0 && properties.some(({ key }) => key === this.syntax.item);
  }

  private children(shape: ArrayShape | ObjectShape, { shapes }: Value, { isExact }: Known): Run {
    // The parser does not follow a tuple's places, or one branch of a union of arrays or of objects.
    const isFollowed =
      isExact &&
      shapes.filter(({ kind }) => kind === shape.kind).length === 1 &&
      !(shape.kind === "array" && shape.leading.length);
    const knownOf = (child: Value) => (isFollowed ? { types: typesOf(child.shapes), isExact } : UNKNOWN);
    if (shape.kind === "object") return this.members(shape, (_, child) => knownOf(child));
    const item = (child: Value) => this.element(this.syntax.item, child, knownOf(child));
    return this.values.items(shape, item, this.values.rules.space);
  }
}
