/** Checks of the options that callers pass. `null` and `undefined` both mean "not given". */
import { describe, ToolsiftError } from "./errors.js";

export const invalidOption = (name: string, expected: string, value: unknown): ToolsiftError =>
  new ToolsiftError("invalid-option", `${name} must be ${expected}, but is ${describe(value)}`);

export function flag(name: string, value: unknown, byDefault: boolean): boolean {
  if (value === undefined || value === null) return byDefault;
  if (typeof value !== "boolean") throw invalidOption(name, "true or false", value);
  return value;
}

/** One of `allowed`, whose first is the default. */
export function choice<const T extends string>(name: string, value: unknown, allowed: readonly [T, ...T[]]): T {
  if (value === undefined || value === null) return allowed[0];
  if (allowed.includes(value as T)) return value as T;
  throw invalidOption(name, allowed.map((each) => `"${each}"`).join(" or "), value);
}

export function optionalString(name: string, value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== "string") throw invalidOption(name, "a string", value);
  return value;
}

/** An optional function. */
export function callback<T>(name: string, value: T | null | undefined): T | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== "function") throw invalidOption(name, "a function", value);
  return value;
}
