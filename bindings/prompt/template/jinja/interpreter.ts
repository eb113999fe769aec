/**
 * The library's interpreter, brought in line with Python's Jinja, whose prompts the models were trained on. It takes
 * over only the nodes that differ, and stops a template that runs too long.
 */
import { filters, methods, operators } from "./builtins.js";
import { Environment, Interpreter, type SyntaxNode, type Value } from "./library.js";
import { itemsOf, str, toValue } from "./values.js";

/** The library's syntax tree, as far as it is read here, and the four nodes that this file adds. */
type Node =
  | { type: "If"; body: Node[]; alternate: Node[] }
  | { type: "For"; iterable: Node; body: Node[]; defaultBlock: Node[] }
  | { type: "Set" | "Macro" | "CallStatement" | "FilterStatement" | "Program"; body: Node[] }
  | { type: "Break" | "Continue" | "Comment" }
  | { type: "Identifier"; value: string }
  | { type: "SelectExpression"; lhs: Node }
  | { type: "ArrayLiteral" | "TupleLiteral"; value: Node[] }
  | { type: "ObjectLiteral"; value: Map<Node, Node> }
  | { type: "MemberExpression"; object: Node; property: Node; computed: boolean }
  | { type: "CallExpression"; callee: Node; args: Node[] }
  | { type: "FilterExpression"; operand: Node; filter: Node }
  | { type: "TestExpression"; operand: Node; negate: boolean; test: { value: string } }
  | { type: "BinaryExpression"; left: Node; right: Node; operator: { value: string } }
  | { type: "SliceExpression" | "KeywordArgumentExpression" | "SpreadExpression" | "KeywordSpreadExpression" }
  | { type: "Evaluated"; value: Value }
  | { type: "Step" | "Items"; inner: Node }
  | { type: "Iteration"; body: Node[] };

type NodeOf<Type extends Node["type"]> = Extract<Node, { type: Type }>;

const evaluated = (value: Value): Node => ({ type: "Evaluated", value });
const isPositional = ({ type }: Node) => !/Keyword|Spread/.test(type);
const SILENT = new Set(["Set", "Macro", "Comment"]);
const ITERABLE = new Set(["StringValue", "ArrayValue", "ObjectValue", "UndefinedValue"]);
const NOTHING = /* @__PURE__ */ toValue("");

/** Wraps each statement and loop in a node of ours, since the library runs blocks without calling `evaluate`. */
export function instrument(program: SyntaxNode): SyntaxNode {
  // The library finds a macro's uses of `caller` by walking only nodes that inherit from its own.
  const own = (node: Node): Node => Object.setPrototypeOf(node, Object.getPrototypeOf(program));
  const block = (nodes: Node[]) => nodes.map((node) => own({ type: "Step", inner: statement(node) }));
  const items = (inner: Node): Node =>
    own(inner.type === "SelectExpression" ? { ...inner, lhs: items(inner.lhs) } : { type: "Items", inner });
  function statement(node: Node): Node {
    if (node.type === "If") node.alternate = block(node.alternate);
    if ("body" in node) node.body = block(node.body);
    if (node.type === "For") {
      node.iterable = items(node.iterable);
      node.body = [own({ type: "Iteration", body: node.body })];
      node.defaultBlock = block(node.defaultBlock);
    }
    return node;
  }
  return statement(program as Node);
}

export class PythonInterpreter extends Interpreter {
  /** Set by `break` or `continue`. The library would throw, and lose what the iteration had written. */
  private jump: "Break" | "Continue" | undefined;

  constructor(
    globals: Environment,
    private stepsLeft: number,
    private readonly longestText: number,
  ) {
    super(globals);
  }

  override evaluate(given: SyntaxNode | undefined, scope: Environment): Value {
    const result = this.dispatch(given as Node | undefined, scope);
    const { value } = result;
    // Making a list takes a step for each item. Texts are only bounded, since joining two copies neither.
    const makesList = Array.isArray(value) && /^(Call|Filter|Binary)/.test(given?.type ?? "");
    this.stepsLeft -= makesList ? value.length + 1 : 1;
    if (this.stepsLeft < 0) throw new Error("it runs for too long");
    if (typeof value === "string" && value.length > this.longestText) throw new Error("its text grows too long");
    return result;
  }

  private dispatch(node: Node | undefined, scope: Environment): Value {
    switch (node?.type) {
      case "Evaluated":
        return node.value;
      case "Step":
        return this.step(node.inner, scope);
      case "Items":
        return this.list(itemsOf(this.evaluate(node.inner, scope)), scope);
      case "Iteration": {
        // What one iteration sets must not reach the next, or a message would inherit its neighbour's reasoning.
        const text = this.library({ type: "Program", body: node.body }, new Environment(scope));
        if (this.jump === "Continue") this.jump = undefined;
        return text;
      }
      case "TupleLiteral":
        return this.library({ type: "ArrayLiteral", value: node.value }, scope);
      case "ObjectLiteral": {
        const entries = [...node.value].map(([key, item]) => [this.key(this.evaluate(key, scope)), item] as const);
        return this.library({ ...node, value: new Map(entries) }, scope);
      }
      case "MemberExpression":
        return this.member(node, scope);
      case "CallExpression":
        return this.call(node, scope);
      case "FilterExpression":
        return this.filter(node, scope);
      case "BinaryExpression":
        return this.operate(node, scope);
      case "TestExpression": {
        if (node.test.value !== "iterable") return this.library(node, scope);
        return toValue(ITERABLE.has(this.evaluate(node.operand, scope).type) !== node.negate);
      }
      default:
        return super.evaluate(node, scope);
    }
  }

  private library(node: Node, scope: Environment): Value {
    return super.evaluate(node, scope);
  }

  private list(items: Value[], scope: Environment): Value {
    return this.library({ type: "ArrayLiteral", value: items.map(evaluated) }, scope);
  }

  /** The library's mappings take only strings as keys. */
  private key(value: Value): Node {
    return evaluated(toValue(str(value)));
  }

  private step(node: Node, scope: Environment): Value {
    if (this.jump) return NOTHING;
    if (node.type === "Break" || node.type === "Continue") {
      this.jump = node.type;
      return NOTHING;
    }
    const value = this.evaluate(node, scope);
    if (node.type === "For") this.jump = undefined;
    if (SILENT.has(node.type)) return NOTHING;
    return typeof value.value === "string" ? value : toValue(str(value));
  }

  private member(node: NodeOf<"MemberExpression">, scope: Environment): Value {
    if (!node.computed || node.property.type === "SliceExpression") return this.library(node, scope);
    const object = this.evaluate(node.object, scope);
    const index = this.evaluate(node.property, scope);
    const isPosition =
      typeof index.value === "number" && (Array.isArray(object.value) || object.type === "StringValue");
    const property = isPosition ? evaluated(index) : this.key(index);
    return this.library({ ...node, object: evaluated(object), property }, scope);
  }

  private call(node: NodeOf<"CallExpression">, scope: Environment): Value {
    const { callee } = node;
    if (callee.type !== "MemberExpression" || callee.computed || callee.property.type !== "Identifier")
      return this.library(node, scope);
    const object = this.evaluate(callee.object, scope);
    const args = node.args.map((arg) => (isPositional(arg) ? evaluated(this.evaluate(arg, scope)) : arg));
    const result = methods.get(callee.property.value)?.(object, ...this.valuesOf(args));
    if (result !== undefined) return toValue(result);
    // A method wins over a key: `schema.items()` must work on a schema that has "items".
    const method = object.builtins.get(callee.property.value);
    const resolved = method ? evaluated(method) : { ...callee, object: evaluated(object) };
    return this.library({ ...node, callee: resolved, args }, scope);
  }

  private filter(node: NodeOf<"FilterExpression">, scope: Environment): Value {
    const call = node.filter.type === "CallExpression" ? node.filter : { callee: node.filter, args: [] };
    const name = call.callee.type === "Identifier" ? call.callee.value : "";
    const operand = this.evaluate(node.operand, scope);
    const args = call.args.filter(isPositional).map((arg) => this.evaluate(arg, scope));
    const [first, ...rest] = args;
    if (first && (name === "map" || name === "select" || name === "reject"))
      return this.list(this.overItems(name, itemsOf(operand), str(first), rest, scope), scope);
    const result = filters.get(name)?.(operand, ...args);
    return result === undefined ? this.library({ ...node, operand: evaluated(operand) }, scope) : toValue(result);
  }

  /** `map("upper")` names a filter to apply to each item, and `reject("none")` a test. */
  private overItems(how: string, items: Value[], name: string, args: Value[], scope: Environment): Value[] {
    if (how === "map") {
      const callee: Node = { type: "Identifier", value: name };
      const filter: Node = args.length > 0 ? { type: "CallExpression", callee, args: args.map(evaluated) } : callee;
      return items.map((item) => this.filter({ type: "FilterExpression", operand: evaluated(item), filter }, scope));
    }
    const test = scope.tests.get(name);
    if (!test) throw new Error(`Unknown test: ${name}`);
    return items.filter((item) => test(item, ...args) === (how === "select"));
  }

  private operate(node: NodeOf<"BinaryExpression">, scope: Environment): Value {
    const operator = operators.get(node.operator.value);
    if (!operator) return this.library(node, scope);
    const [left, right] = [this.evaluate(node.left, scope), this.evaluate(node.right, scope)];
    const result = operator(left, right);
    if (result !== undefined) return toValue(result);
    return this.library({ ...node, left: evaluated(left), right: evaluated(right) }, scope);
  }

  private valuesOf(args: Node[]): Value[] {
    return args.flatMap((arg) => (arg.type === "Evaluated" ? [arg.value] : []));
  }
}
