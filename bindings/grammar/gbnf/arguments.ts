/** Rules for a call's arguments, in each kind of body. */
import { Type } from "../../../assembly/abi/value-types.js";
import type { ElementsBody, TaggedBody } from "../../format/types.js";
import { ANY_OBJECT, ANY_STRING, type ObjectShape, type Shape, typeOf, type Value } from "../schema/shapes.js";
import { elementTag, escapeWord, type Layout, statedType } from "../written/layout.js";
import { readsBack } from "../written/read-back.js";
import { BareValues, typesOf } from "./bare-values.js";
import { bareKey, delimitedDialect, isPlain, jsonDialect, pythonDialect, run } from "./dialects.js";
import { gapsOf, spelled } from "./gaps.js";
import { valueEnders } from "./hazards.js";
import { choice, type Expression, sequence, text } from "./rules.js";
import { type MemberSyntax, runOf, type Values } from "./values.js";

/** One tool's parameters. */
export interface Parameters {
  /** The arguments have one of these shapes. */
  readonly shapes: readonly ObjectShape[];
  /** For messages. */
  readonly path: string;
  /** The `Type` bits that the parser will allow for a key. In a union of objects, that is more than each shape does. */
  typesOf(key: string): number;
}

/** A key that the schema is unlikely to declare. */
const OTHER_KEY = "\uFDD0";

export class Arguments {
  /** Tells this layout's rules for bare values from those of a layout that spells them otherwise. */
  private readonly id: string;

  constructor(
    private readonly values: Values,
    private readonly layout: Layout,
  ) {
    this.id = JSON.stringify([layout.syntax, layout.parameter, layout.python, valueEnders(layout)]);
  }

  rule(parameters: Parameters): Expression {
    const { values } = this;
    const shapes = values.isFull ? [ANY_OBJECT] : parameters.shapes;
    if (values.isFull && parameters.shapes[0] !== ANY_OBJECT)
      values.budget.loosened(parameters.path, "a schema this large");
    return values.rules.named("arguments", choice(shapes.flatMap((shape) => this.spell(shape, parameters))));
  }

  private spell(shape: ObjectShape, parameters: Parameters): Expression[] {
    const { values, layout } = this;
    const { rules } = values;
    const { syntax } = layout;
    switch (syntax?.type) {
      case "json":
      case "call-object":
        return values.literals(shape, jsonDialect(rules));
      case "delimited":
        return values.literals(shape, delimitedDialect(rules, syntax.quote, valueEnders(layout)));
      case "python":
        return [values.bracketed("(", values.members(shape, this.keywords()), ")")];
      case "tagged":
        return [runOf(values.members(shape, this.parameters(syntax, parameters)))];
      case "elements":
        return [runOf(values.members(shape, this.elements(syntax, parameters)))];
      case "raw":
        return [run(rules, ANY_STRING, { markers: valueEnders(layout), followers: [], notFirst: "{" })];
      case undefined:
        return [""];
    }
  }

  /** Keys outside JSON have no escapes, so not every one can be written. */
  private canWrite(key: string): boolean {
    if (/^[a-zA-Z]\w{0,63}$/.test(key)) return true;
    return isPlain(key, []) && readsBack([{ name: "probe", arguments: { [key]: "x", z: 1 } }], this.layout);
  }

  private keywords(): MemberSyntax {
    const { values } = this;
    const assigned = (value: Value) => sequence(text("="), values.literal(value, pythonDialect(values.rules)));
    return {
      declared: ({ key, value }) => (this.canWrite(key) ? sequence(text(key), assigned(value)) : undefined),
      other: (value, declared) => sequence(bareKey(values.rules, declared, ""), assigned(value)),
      separator: values.comma,
    };
  }

  private parameters(syntax: TaggedBody, parameters: Parameters): MemberSyntax {
    const { values, layout } = this;
    const { rules } = values;
    const { parameter, betweenParameters } = gapsOf(layout);
    const bare = new BareValues(values, layout, layout.parameter?.split("{value}")[1] ?? "");
    // The markup from the key's end to the value's end is one rule, because a stated type and its value go together.
    const [beforeKey = "", afterKey = ""] = parameter.split("{key}");
    const statesType = afterKey.includes("{type}");
    const afterKeyWith = (value: Expression, types: readonly string[] = []) =>
      spelled(rules, afterKey, (kind) => (kind === "value" ? value : choice(types.map(text))));

    const statedTypesOf = (shape: Shape): string[] => {
      const type = typeOf(shape);
      const isWhole =
        shape.kind === "number" ? shape.whole : shape.kind === "constant" && Number.isInteger(shape.value);
      return [type, ...(isWhole ? ["integer"] : [])].map((name) => statedType(name, layout, syntax));
    };
    const tail = (value: Value, key: string): Expression => {
      if (!statesType) {
        const types = parameters.typesOf(key);
        const spell = (shape: Shape) => bare.spell(shape, value.shapes, types);
        return afterKeyWith(values.rule(value, `${this.id} ${types}`, spell));
      }
      return values.rule(value, this.id, (shape) => {
        const options = bare.spell(shape, [], typeOf(shape) === "string" ? Type.String : Type.Any & ~Type.String);
        return options.length > 0 ? [afterKeyWith(choice(options), statedTypesOf(shape))] : [];
      });
    };
    const member = (key: Expression, rest: Expression) => sequence(spelled(rules, beforeKey), key, rest);
    return {
      declared: ({ key, value }) =>
        this.canWrite(key) ? member(text(escapeWord(key, beforeKey, layout)), tail(value, key)) : undefined,
      other: (value, declared) => member(bareKey(rules, declared, "-."), tail(value, OTHER_KEY)),
      separator: spelled(rules, betweenParameters),
    };
  }

  /** `parameters` is given for the arguments themselves, and not for an object within them. */
  private elements(syntax: ElementsBody, parameters?: Parameters): MemberSyntax {
    const { values } = this;
    const { rules } = values;
    const tag = (template: string, key: Expression) => spelled(rules, template, () => key);
    return {
      declared: ({ key, value }) =>
        this.canWrite(key) ? this.element(syntax, key, value, parameters?.typesOf(key)) : undefined,
      other: (value, declared) => {
        // No grammar can say that a closing tag repeats a key of the model's choice.
        values.budget.loosened(parameters?.path ?? value.path, "that a further key's element is closed by its name");
        const key = bareKey(rules, declared, "-.");
        return sequence(
          tag(syntax.open, key),
          this.content(syntax, value, parameters?.typesOf(OTHER_KEY)),
          tag(syntax.close, key),
        );
      },
      separator: rules.space,
    };
  }

  private element(syntax: ElementsBody, key: string, value: Value, types?: number): Expression {
    const [open, close] = [syntax.open, syntax.close].map((tag) => text(elementTag(tag, key)));
    return sequence(open as Expression, this.content(syntax, value, types), close as Expression);
  }

  private content(syntax: ElementsBody, value: Value, types = typesOf(value.shapes)): Expression {
    const { values } = this;
    const bare = new BareValues(values, this.layout, syntax.close.split("{key}")[0] ?? "");
    return values.rule(value, `${this.id} ${types}`, (shape) => {
      // An object with keys of the model's choice is written as JSON, which the parser reads in any element.
      if (shape.kind !== "array" && (shape.kind !== "object" || shape.other))
        return bare.spell(shape, value.shapes, types);
      const children =
        shape.kind === "array"
          ? values.items(shape, (item) => this.element(syntax, syntax.item, item), values.rules.space)
          : values.members(shape, this.elements(syntax));
      return [runOf(children)];
    });
  }
}
