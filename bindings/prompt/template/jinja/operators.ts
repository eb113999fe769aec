/** Python's operators, and Jinja's tests. */
import { spend } from "./meter.js";
import { percentFormat, str } from "./printing.js";
import { compare, contains, equal, float, isFloat, isMapping, isNumber, Tuple, tuple, typeOf } from "./values.js";

type Operator = (left: unknown, right: unknown) => unknown;

const refuse = (sign: string, left: unknown, right: unknown): never => {
  throw new Error(`cannot apply ${sign} to ${typeOf(left)} and ${typeOf(right)}`);
};

/** The result is a float if either side is. */
const numeric =
  (sign: string, apply: (left: number, right: number) => number): Operator =>
  (left, right) => {
    if (!isNumber(left) || !isNumber(right)) return refuse(sign, left, right);
    const result = apply(Number(left), Number(right)) + 0;
    if (!Number.isFinite(result)) throw new Error(`the result of ${sign} is no number`);
    return sign === "/" || isFloat(left) || isFloat(right) ? float(result) : result;
  };

const sum = /* @__PURE__ */ numeric("+", (left, right) => left + right);
const product = /* @__PURE__ */ numeric("*", (left, right) => left * right);
const remainder = /* @__PURE__ */ numeric("%", (left, right) => left - right * Math.floor(left / right));

export function add(left: unknown, right: unknown): unknown {
  if (typeof left === "string" && typeof right === "string") return left + right;
  if (Number.isInteger(left) && Number.isInteger(right)) return (left as number) + (right as number);
  if (Array.isArray(left) && Array.isArray(right)) {
    spend((left.length + right.length) >>> 2);
    return left instanceof Tuple ? tuple(left.concat(right)) : left.concat(right);
  }
  // Python would fail, but templates add a tool's description without asking whether it has one, and a schema's default
  // without asking whether it is text. They must still fail on a mapping: that shows a need for arguments as text.
  const isPrintable = (value: unknown) => value === undefined || isNumber(value);
  if ((typeof left === "string" && isPrintable(right)) || (typeof right === "string" && isPrintable(left)))
    return str(left) + str(right);
  return sum(left, right);
}

function multiply(left: unknown, right: unknown): unknown {
  const [repeated, count] = isNumber(left) ? [right, left] : [left, right];
  if (!isNumber(count) || (typeof repeated !== "string" && !Array.isArray(repeated))) return product(left, right);
  const times = repeated.length === 0 ? 0 : Math.max(0, Number(count));
  spend(repeated.length * times);
  return typeof repeated === "string" ? repeated.repeat(times) : Array.from({ length: times }, () => repeated).flat();
}

export const operators: Readonly<Record<string, Operator>> = {
  "==": equal,
  "!=": (left, right) => !equal(left, right),
  "<": (left, right) => compare(left, right) < 0,
  "<=": (left, right) => compare(left, right) <= 0,
  ">": (left, right) => compare(left, right) > 0,
  ">=": (left, right) => compare(left, right) >= 0,
  in: (item, container) => contains(container, item),
  "not in": (item, container) => !contains(container, item),
  "~": (left, right) => str(left) + str(right),
  "+": add,
  "-": numeric("-", (left, right) => left - right),
  "*": multiply,
  "/": numeric("/", (left, right) => left / right),
  "//": numeric("//", (left, right) => Math.floor(left / right)),
  "**": numeric("**", (left, right) => left ** right),
  "%": (left, right) => (typeof left === "string" ? percentFormat(left, right) : remainder(left, right)),
};

const isSequence = (value: unknown) =>
  typeof value === "string" || value === undefined || Array.isArray(value) || isMapping(value);
const hasCase = (value: unknown, same: (text: string) => string) => {
  const text = str(value);
  spend(text.length >>> 1);
  return same(text) === text && text.toLowerCase() !== text.toUpperCase();
};

const tests: Readonly<Record<string, Operator>> = {
  defined: (value) => value !== undefined,
  undefined: (value) => value === undefined,
  none: (value) => value === null,
  true: (value) => value === true,
  false: (value) => value === false,
  boolean: (value) => typeof value === "boolean",
  string: (value) => typeof value === "string",
  number: isNumber,
  integer: (value) => Number.isInteger(value),
  float: isFloat,
  mapping: isMapping,
  iterable: isSequence,
  sequence: isSequence,
  callable: (value) => typeof value === "function" || value === undefined,
  lower: (value) => hasCase(value, (text) => text.toLowerCase()),
  upper: (value) => hasCase(value, (text) => text.toUpperCase()),
  odd: (value) => equal(remainder(value, 2), 1),
  even: (value) => equal(remainder(value, 2), 0),
  divisibleby: (value, divisor) => equal(remainder(value, divisor), 0),
  sameas: (value, other) => value === other,
};

/** The tests that are operators under another name. */
const SIGNS: Readonly<Record<string, string>> = {
  eq: "==",
  equalto: "==",
  ne: "!=",
  lt: "<",
  lessthan: "<",
  le: "<=",
  gt: ">",
  greaterthan: ">",
  ge: ">=",
};

/** As in Jinja, a name that is unknown fails only where it is used. */
export function testNamed(name: string): Operator {
  const found = name in Object.prototype ? undefined : (tests[name] ?? operators[SIGNS[name] ?? name]);
  return (
    found ??
    (() => {
      throw new Error(`there is no test named ${name}`);
    })
  );
}
