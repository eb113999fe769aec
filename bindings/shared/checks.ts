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

/** An optional hook whose result is not needed. What it throws, or rejects with, goes to `onError` or nowhere. */
export function safeHook<T>(
  name: string,
  hook: ((value: T) => void) | null | undefined,
  onError: (error: unknown) => void = () => {},
): ((value: T) => void) | undefined {
  const given = callback(name, hook);
  // The executor runs at once, and turns a throw into a rejection like an asynchronous hook's.
  return given && ((value) => void new Promise((resolve) => resolve(given(value))).catch(onError));
}

/** Throws unless `options` is an object whose every key is one of `known`'s. `within` names a nested object. */
export function checkOptionNames(options: unknown, known: object, within?: string): asserts options is object {
  if (typeof options !== "object" || options === null || Array.isArray(options))
    throw invalidOption(within ?? "options", "an object", options);
  for (const name of Object.keys(options))
    if (!Object.hasOwn(known, name)) {
      const unknown = describe(within ? `${within}.${name}` : name);
      throw new ToolsiftError(
        "invalid-option",
        `The option ${unknown} is unknown. The options are ${Object.keys(known).join(", ")}.`,
      );
    }
}

/** Timers take a longer delay than this as none. */
const MOST_NUMBER = 2_147_483_647;

export function wholeNumber(name: string, value: unknown, least: number, most = MOST_NUMBER): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return value;
  throw invalidOption(name, `a whole number from ${least} to ${most}`, value);
}

/** The option `limits`, over its defaults. `rangeOf` gives a limit's least and most; by default any from 1 up will do. */
export function limitsOf<T extends Record<keyof T, number>>(
  given: unknown,
  defaults: Readonly<T>,
  rangeOf: (name: keyof T) => readonly [least: number, most?: number] = () => [1],
): Readonly<T> {
  if (given === undefined || given === null) return defaults;
  checkOptionNames(given, defaults, "limits");
  const limits: Record<string, number> = { ...defaults };
  for (const [name, value] of Object.entries(given))
    if (value !== undefined) limits[name] = wholeNumber(`limits.${name}`, value, ...rangeOf(name as keyof T));
  return limits as T;
}
