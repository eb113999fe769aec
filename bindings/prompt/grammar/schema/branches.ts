/** Takes `$ref`, `allOf`, `anyOf` and `oneOf` out of a schema, which leaves a choice among lists of plain schemas. */
import { isObject, type JsonObject, listOr } from "../../../shared/json.js";
import { keysOf } from "../../../tools/reader.js";
import type { References } from "../../../tools/references.js";
import type { Budget } from "./budget.js";

/** A value is valid if it fits every schema of the list. */
export type Branch = readonly JsonObject[];

export interface Place {
  readonly path: string;
  readonly references: References;
  readonly budget: Budget;
}

/** Zod 3 writes an optional string as `anyOf: [{ not: {} }, { type: "string" }]`. */
const allowsNothing = ({ not }: JsonObject): boolean => not === true || (isObject(not) && keysOf(not).length === 0);

/** The branches of a value that must fit all of `schemas`, and one schema from each of `choices`. */
export function branchesOf(
  schemas: readonly unknown[],
  place: Place,
  choices: readonly (readonly unknown[])[] = [],
  taken: Branch = [],
): Branch[] {
  place.budget.spend(1 + taken.length + choices.length);
  const open = [...choices];
  const branch = new Set(taken);
  // A set's loop also visits what is added to it, and visits nothing twice.
  const pending = new Set(schemas);
  for (const schema of pending) {
    if (schema === false || (isObject(schema) && allowsNothing(schema))) return [];
    if (!isObject(schema) || branch.has(schema)) continue;
    branch.add(schema);
    const [allOf, anyOf, oneOf] = [listOr(schema.allOf), listOr(schema.anyOf), listOr(schema.oneOf)];
    place.budget.spend(1 + allOf.length + anyOf.length + oneOf.length + keysOf(schema.not).length);
    for (const part of allOf) pending.add(part);
    open.push(...[anyOf, oneOf].filter((options) => options.length > 0));
    if (!areExclusive(oneOf, place)) place.budget.loosened(place.path, "that only one of oneOf fits");
    if (typeof schema.$ref !== "string") continue;
    const target = place.references.target(schema.$ref);
    if (target === undefined) place.budget.loosened(place.path, "a $ref that leads nowhere");
    pending.add(target);
  }
  const [options, ...others] = open;
  return options ? options.flatMap((option) => branchesOf([option], place, others, [...branch])) : [[...branch]];
}

/** Whether no value can fit two of the options: they differ in type, in their constant, or in that of one key. */
function areExclusive(options: readonly unknown[], { references, budget }: Place): boolean {
  if (options.length < 2) return true;
  const resolve = (schema: unknown): JsonObject => {
    const target = isObject(schema) && typeof schema.$ref === "string" ? references.target(schema.$ref) : schema;
    return isObject(target) ? target : {};
  };
  const differIn = (trait: (option: JsonObject) => unknown): boolean => {
    budget.spend(options.length);
    const traits = new Set(options.map((option) => trait(resolve(option))));
    return (
      traits.size === options.length && [...traits].every((each) => each !== undefined && typeof each !== "object")
    );
  };
  const constantOf = (schema: JsonObject) => (listOr(schema.enum).length === 1 ? listOr(schema.enum)[0] : schema.const);
  return (
    differIn(({ type }) => (type === "integer" ? "number" : type)) ||
    differIn(constantOf) ||
    listOr(resolve(options[0]).required).some((key) =>
      differIn(({ properties }) =>
        isObject(properties) && typeof key === "string" ? constantOf(resolve(properties[key])) : undefined,
      ),
    )
  );
}
