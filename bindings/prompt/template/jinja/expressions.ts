/** Compiles an expression to a closure. */
import { filterNamed } from "./filters.js";
import { itemAt, memberReader, methodFinder, ownLists, slice } from "./members.js";
import { operators, testNamed } from "./operators.js";
import { str } from "./printing.js";
import type { Code, Frame, Scope } from "./scope.js";
import type { Argument, Binary, CallNode, Expression, Member, Name } from "./syntax.js";
import {
  type Callable,
  eachOf,
  float,
  isMapping,
  isTrue,
  type Named,
  NO_NAMES,
  pairsOf,
  tuple,
  typeOf,
} from "./values.js";

const CONSTANTS: ReadonlyMap<string, unknown> = /* @__PURE__ */ new Map(
  Object.entries({ true: true, false: false, none: null, True: true, False: false, None: null }),
);
const NO_ARGUMENTS: readonly unknown[] = [];
/** What a call or a filter costs, beside its work on the values. */
const CALL_STEPS = 4;

const constant =
  (value: unknown): Code =>
  () =>
    value;

export function expression(node: Expression, scope: Scope): Code {
  scope.steps++;
  const compile = (child: Expression) => expression(child, scope);
  switch (node.type) {
    case "StringLiteral":
    case "IntegerLiteral":
      return constant(node.value);
    case "FloatLiteral":
      return constant(float(node.value));
    case "Identifier":
      return CONSTANTS.has(node.value) ? constant(CONSTANTS.get(node.value)) : scope.reader(node.value);
    case "ArrayLiteral":
    case "TupleLiteral": {
      const items = node.value.map(compile);
      const made = node.type === "TupleLiteral" ? tuple : owned;
      scope.steps += CALL_STEPS;
      return (frame) => made(items.map((item) => item(frame)));
    }
    case "ObjectLiteral": {
      const members = [...node.value].map(([key, value]) => [compile(key), compile(value)] as const);
      scope.steps += CALL_STEPS * (members.length + 1);
      return (frame) => new Map(members.map(([key, value]) => [key(frame), value(frame)]));
    }
    case "MemberExpression":
      return member(node, scope);
    case "CallExpression":
      return call(node, scope);
    case "FilterExpression":
      return filtered(compile(node.operand), node.filter, scope);
    case "TestExpression": {
      const [operand, test] = [compile(node.operand), testNamed(node.test.value)];
      return node.negate ? (frame) => !test(operand(frame), undefined) : (frame) => test(operand(frame), undefined);
    }
    case "UnaryExpression": {
      const operand = compile(node.argument);
      if (node.operator.value === "not") return (frame) => !isTrue(operand(frame));
      return (frame) => operators[node.operator.value]?.(0, operand(frame));
    }
    case "BinaryExpression":
      return binary(node, scope);
    case "SelectExpression": {
      const [test, value] = [compile(node.test), compile(node.lhs)];
      return (frame) => (isTrue(test(frame)) ? value(frame) : undefined);
    }
    case "Ternary": {
      const [test, yes, no] = [compile(node.condition), compile(node.trueExpr), compile(node.falseExpr)];
      return (frame) => (isTrue(test(frame)) ? yes(frame) : no(frame));
    }
  }
}

function owned(list: unknown[]): unknown[] {
  ownLists.add(list);
  return list;
}

const isOrdering = (node: Expression): node is Binary =>
  node.type === "BinaryExpression" && /^[<>]/.test(node.operator.value);

function binary(node: Binary, scope: Scope): Code {
  const sign = node.operator.value;
  // The library reads `0 < a < 9` as `(0 < a) < 9`, and Python as `0 < a and a < 9`.
  if (/^[<>]/.test(sign) && isOrdering(node.left))
    return binary({ ...node, operator: { value: "and" }, right: { ...node, left: node.left.right } }, scope);
  const [left, right] = [expression(node.left, scope), expression(node.right, scope)];
  if (sign === "and" || sign === "or") {
    const goesOn = sign === "and";
    return (frame) => {
      const value = left(frame);
      return isTrue(value) === goesOn ? right(frame) : value;
    };
  }
  // Most of what a template does is to compare a role.
  if (node.right.type === "StringLiteral" && (sign === "==" || sign === "!=")) {
    const [text, isEqual] = [node.right.value, sign === "=="];
    return (frame) => (left(frame) === text) === isEqual;
  }
  const operator = operators[sign];
  if (!operator) throw new Error(`there is no operator ${sign}`);
  return (frame) => operator(left(frame), right(frame));
}

/** The name in `value.name` or `value["name"]`. */
function nameIn({ property, computed }: Member): string | undefined {
  return property.type === (computed ? "StringLiteral" : "Identifier") ? (property as Name).value : undefined;
}

function member(node: Member, scope: Scope): Code {
  const [object, name, { property }] = [expression(node.object, scope), nameIn(node), node];
  if (name !== undefined) {
    const read = memberReader(name);
    return (frame) => read(object(frame));
  }
  if (property.type !== "SliceExpression") {
    const key = expression(property, scope);
    return (frame) => itemAt(object(frame), key(frame));
  }
  const bound = (given: Expression | undefined) => (given ? expression(given, scope) : constant(undefined));
  const [start, stop, step] = [bound(property.start), bound(property.stop), bound(property.step)];
  return (frame) => slice(object(frame), start(frame), stop(frame), step(frame));
}

function argumentsOf(nodes: readonly Argument[], scope: Scope): [args: Code<readonly unknown[]>, named: Code<Named>] {
  const placed: ((frame: Frame, args: unknown[]) => void)[] = [];
  const keyed: ((frame: Frame, named: Map<string, unknown>) => void)[] = [];
  scope.steps += CALL_STEPS * (nodes.length + 1);
  for (const node of nodes) {
    const value = expression(
      "argument" in node && !("operator" in node) ? node.argument : "key" in node ? node.value : node,
      scope,
    );
    if (node.type === "KeywordArgumentExpression")
      keyed.push((frame, named) => named.set(node.key.value, value(frame)));
    else if (node.type === "SpreadExpression") placed.push((frame, args) => args.push(...eachOf(value(frame))));
    else if (node.type !== "KeywordSpreadExpression") placed.push((frame, args) => args.push(value(frame)));
    else
      keyed.push((frame, named) => {
        const mapping = value(frame);
        for (const [key, item] of isMapping(mapping) ? pairsOf(mapping) : []) named.set(str(key), item);
      });
  }
  const gathered = <T>(adders: readonly ((frame: Frame, all: T) => void)[], all: T, frame: Frame): T => {
    for (const add of adders) add(frame, all);
    return all;
  };
  return [
    placed.length > 0 ? (frame) => gathered(placed, [], frame) : () => NO_ARGUMENTS,
    keyed.length > 0 ? (frame) => gathered(keyed, new Map(), frame) : () => NO_NAMES,
  ];
}

function callable(value: unknown, name: string | undefined): Callable {
  if (typeof value !== "function") throw new Error(`${name ?? typeOf(value)} cannot be called`);
  return value as Callable;
}

/** `caller` is the body of a `{% call %}` block. */
export function call({ callee, args: nodes }: CallNode, scope: Scope, caller?: Code): Code {
  const [args, given] = argumentsOf(nodes, scope);
  const named: Code<Named> = caller ? (frame) => new Map([...given(frame), ["caller", caller(frame)]]) : given;
  const name = callee.type === "MemberExpression" ? nameIn(callee) : undefined;
  if (callee.type !== "MemberExpression" || name === undefined) {
    const [target, spelt] = [expression(callee, scope), callee.type === "Identifier" ? callee.value : undefined];
    return (frame) => callable(target(frame), spelt)(args(frame), named(frame));
  }
  const [object, methodOf, read] = [expression(callee.object, scope), methodFinder(name), memberReader(name)];
  return (frame) => {
    const subject = object(frame);
    // Here a method wins over a key: `schema.items()` must work on a schema that has "items".
    const method = methodOf(subject);
    if (method) return method(subject, args(frame), named(frame));
    return callable(read(subject), `${name} of ${typeOf(subject)}`)(args(frame), named(frame));
  };
}

export function filtered(operand: Code, node: Name | CallNode, scope: Scope): Code {
  const { callee, args: nodes } = node.type === "Identifier" ? { callee: node, args: [] } : node;
  if (callee.type !== "Identifier") throw new Error("a filter's result must be in brackets before a member is read");
  const [filter, [args, named]] = [filterNamed(callee.value), argumentsOf(nodes, scope)];
  return (frame) => filter(operand(frame), args(frame), named(frame));
}
