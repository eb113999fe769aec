/** Rules for the values that a schema allows, written as literals. */
import { describe } from "../../../shared/errors.js";
import type { Budget } from "../schema/budget.js";
import { ANY, type ArrayShape, type ObjectShape, type Property, type Shape, type Value } from "../schema/shapes.js";
import type { Dialect } from "./dialects.js";
import { items, members } from "./lists.js";
import { numbers } from "./numbers.js";
import { choice, type Expression, optional, type Rules, sequence, text } from "./rules.js";

/** Past this many characters of grammar, any further value is loosened. */
const MOST_SIZE = 400_000;
/** Past this many, an object's required keys come in order. */
const MOST_SIZE_UNORDERED = 100_000;
const MOST_UNORDERED_KEYS = 6;
const MOST_DEPTH = 64;
/** To tell other keys from the declared ones takes a rule for each character of those. */
const MOST_KEY_CHARACTERS = 1000;

/** How a notation writes the members of an object. */
export interface MemberSyntax {
  /** `undefined` if the notation cannot write the key. */
  declared(property: Property): Expression | undefined;
  other(value: Value, declared: readonly string[]): Expression;
  readonly separator: Expression;
}

/** A run of members or items, which is absent if there can be none. */
export interface Run {
  readonly some: Expression | undefined;
  readonly mayBeEmpty: boolean;
}

/** The run, followed by `after` unless it is empty. */
export function runOf({ some, mayBeEmpty }: Run, after: Expression = ""): Expression {
  if (some === undefined) return "";
  return mayBeEmpty ? optional(sequence(some, after)) : sequence(some, after);
}

export class Values {
  private depth = 0;

  constructor(
    readonly rules: Rules,
    readonly budget: Budget,
    private readonly sortKeys: boolean,
    /** The parser will judge the result, so a string may hold any markup but an unpaired closer of its own. */
    readonly isChecked = false,
  ) {}

  /**
   * The rule for `value` in the notation named `id`, where `spell` gives the ways to write each shape. Every value goes
   * through here, which is what bounds a grammar's size and depth.
   */
  rule(value: Value, id: string, spell: (shape: Shape) => Expression[]): Expression {
    return this.rules.once(`${id} ${value.id}`, "value", () => {
      const fits = value === ANY || (this.depth < MOST_DEPTH && !this.isFull);
      this.depth++;
      const options = fits ? this.spellAll(value, spell) : [];
      this.depth--;
      if (options.length > 0) return choice(options);
      this.budget.loosened(value.path, fits ? "a schema that no value here can fit" : "a schema this large");
      return this.rule(ANY, id, spell);
    });
  }

  get isFull(): boolean {
    return this.rules.size > MOST_SIZE;
  }

  private spellAll(value: Value, spell: (shape: Shape) => Expression[]): Expression[] {
    return value.shapes.flatMap((shape) => {
      const options = spell(shape);
      if (options.length === 0 && shape.kind === "constant")
        this.budget.leftOut(`${describe(shape.value)} at ${value.path}`);
      return options;
    });
  }

  literal(value: Value, dialect: Dialect): Expression {
    return this.rule(value, dialect.id, (shape) => this.literals(shape, dialect));
  }

  /** The ways to write one shape as a literal. */
  literals(shape: Shape, dialect: Dialect): Expression[] {
    const { rules } = this;
    switch (shape.kind) {
      case "constant": {
        const { value } = shape;
        if (typeof value === "number") return [text(JSON.stringify(value))];
        return (typeof value === "string" ? dialect.constant(value) : dialect.keyword(value)).map(text);
      }
      case "string":
        return [rules.named("string", dialect.string(shape))];
      case "number":
        return numbers(shape).map((option) => rules.named("number", option));
      case "array": {
        const run = this.items(shape, (item) => this.literal(item, dialect), this.comma);
        return [this.bracketed("[", run, "]")];
      }
      case "object": {
        const pair = (key: Expression, value: Value) =>
          sequence(key, text(":"), rules.space, this.literal(value, dialect));
        const run = this.members(shape, {
          declared: ({ key, value }) => {
            const spellings = dialect.key(key);
            return spellings.length > 0 ? pair(choice(spellings.map(text)), value) : undefined;
          },
          other: (value, declared) => pair(dialect.otherKey(declared), value),
          separator: this.comma,
        });
        return [this.bracketed("{", run, "}")];
      }
    }
  }

  get comma(): Expression {
    return this.rules.named("comma", sequence(text(","), this.rules.space));
  }

  bracketed(open: string, run: Run, close: string): Expression {
    return sequence(text(open), this.rules.space, runOf(run, this.rules.space), text(close));
  }

  items(shape: ArrayShape, item: (value: Value) => Expression, separator: Expression): Run {
    const [leading, rest] = [shape.leading.map(item), shape.rest && item(shape.rest)];
    return { some: items(this.rules, { ...shape, leading, rest, separator }), mayBeEmpty: shape.least === 0 };
  }

  members(shape: ObjectShape, syntax: MemberSyntax): Run {
    const declared = shape.properties.flatMap((property) => {
      const { key, required, value } = property;
      // A key whose schema is `false` is one that must not be given.
      if (!required && value.shapes.length === 0) return [];
      const rule = syntax.declared(property);
      if (rule === undefined) this.budget.leftOut(`the key ${describe(key)} at ${value.path}`);
      return rule === undefined ? [] : [{ key, required, rule: this.rules.named("member", rule) }];
    });
    const some = members(this.rules, {
      declared,
      other: shape.other?.shapes.length ? syntax.other(shape.other, this.keysToAvoid(shape, shape.other)) : undefined,
      separator: syntax.separator,
      mostUnordered: this.rules.size < MOST_SIZE_UNORDERED ? MOST_UNORDERED_KEYS : 1,
      sortKeys: this.sortKeys,
    });
    return { some, mayBeEmpty: !declared.some(({ required }) => required) };
  }

  private keysToAvoid({ properties }: ObjectShape, other: Value): string[] {
    const keys = properties.map(({ key }) => key).filter((key) => !/[\p{Cc}\p{Cs}]/u.test(key));
    if (keys.length === 0 || (!this.isFull && keys.join("").length <= MOST_KEY_CHARACTERS)) return keys;
    this.budget.loosened(properties[0]?.value.path ?? other.path, "that a further key is none of the declared ones");
    return [];
  }
}
