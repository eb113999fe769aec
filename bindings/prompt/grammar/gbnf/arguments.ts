/** Rules for a call's arguments, in each kind of body. */
import { Type } from "../../../../assembly/abi/value-types.js";
import type { TaggedBody } from "../../../format/types.js";
import { escapeWord, type Layout, statedType } from "../../write/layout.js";
import { ANY_OBJECT, ANY_STRING, type ObjectShape, type Shape, typeOf, type Value } from "../schema/shapes.js";
import { BareValues } from "./bare-values.js";
import { bareKey, delimitedDialect, jsonDialect, pythonDialect, run } from "./dialects.js";
import { Elements } from "./elements.js";
import { gapsOf, spelled } from "./gaps.js";
import { valueEnders } from "./hazards.js";
import { canWriteKey, OTHER_KEY, type Parameters } from "./parameters.js";
import { choice, type Expression, sequence, text } from "./rules.js";
import { type MemberSyntax, runOf, type Values } from "./values.js";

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
        return values.literals(
          shape,
          delimitedDialect(rules, syntax.quote, values.isChecked ? [] : valueEnders(layout)),
        );
      case "python":
        return [values.bracketed("(", values.members(shape, this.keywords()), ")")];
      case "tagged":
        return [runOf(values.members(shape, this.parameters(syntax, parameters)))];
      case "elements":
        return [new Elements(values, layout, syntax, this.id).arguments(shape, parameters)];
      case "raw":
        return [run(rules, ANY_STRING, { markers: valueEnders(layout), followers: [], notFirst: ["{", ..." \t\r\n"] })];
      case undefined:
        return [""];
    }
  }

  private keywords(): MemberSyntax {
    const { values } = this;
    const assigned = (value: Value) => sequence(text("="), values.literal(value, pythonDialect(values.rules)));
    return {
      declared: ({ key, value }) => (canWriteKey(key, this.layout) ? sequence(text(key), assigned(value)) : undefined),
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
        canWriteKey(key, this.layout) ? member(text(escapeWord(key, beforeKey, layout)), tail(value, key)) : undefined,
      other: (value, declared) => member(bareKey(rules, declared, "-."), tail(value, OTHER_KEY)),
      separator: spelled(rules, betweenParameters),
    };
  }
}
