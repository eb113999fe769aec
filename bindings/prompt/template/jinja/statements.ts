/** Compiles statements to closures, each of which returns the text that it writes. */
import { call, expression, filtered } from "./expressions.js";
import { setAttribute } from "./globals.js";
import { Loop } from "./members.js";
import { type Jump, MOST_STEPS, meter, SLICE, spend, TooMuchWork } from "./meter.js";
import { str } from "./printing.js";
import { type Code, type Frame, Scope } from "./scope.js";
import type { Expression, For, Keyword, Name, Statement } from "./syntax.js";
import { type Callable, eachOf, isTrue, itemsOf, tuple } from "./values.js";

/** The statements of a scope: a block's own, and those in its `if`s. */
const flattened = (nodes: readonly Statement[]): Statement[] =>
  nodes.flatMap((node) => (node.type === "If" ? flattened([...node.body, ...node.alternate]) : [node]));

function block(nodes: readonly Statement[], scope: Scope): Code<string> {
  const before = scope.steps;
  scope.steps = 1;
  const parts = nodes.filter(({ type }) => type !== "Comment").map((node) => statement(node, scope));
  const { steps } = scope;
  scope.steps = before;
  return (frame) => {
    spend(steps);
    let text = "";
    for (let at = 0; at < parts.length && meter.jump === undefined; at++) text += (parts[at] as Code<string>)(frame);
    return text;
  };
}

function statement(node: Statement, scope: Scope): Code<string> {
  switch (node.type) {
    case "If": {
      const [test, yes] = [expression(node.test, scope), block(node.body, scope)];
      if (node.alternate.length === 0) return (frame) => (isTrue(test(frame)) ? yes(frame) : "");
      const no = block(node.alternate, scope);
      return (frame) => (isTrue(test(frame)) ? yes(frame) : no(frame));
    }
    case "For": {
      const { start, next, otherwise } = loop(node, scope);
      return (frame) => {
        const state = start(frame);
        if (state.items.length === 0) return otherwise(frame);
        while (next(frame, state));
        return state.text;
      };
    }
    case "Set":
      return assignment(node.assignee, node.value ? expression(node.value, scope) : scoped(node.body, scope), scope);
    case "Macro":
      return assignment(node.name, macro(node.args, node.body, scope), scope);
    case "CallStatement":
      return printed(call(node.call, scope, macro(node.callerArgs ?? [], node.body, scope)));
    case "FilterStatement":
      return printed(filtered(scoped(node.body, scope), node.filter, scope));
    case "Break":
    case "Continue":
      if (!scope.isInLoop) throw new Error(`${node.type.toLowerCase()} stands outside a loop`);
      return () => {
        meter.jump = node.type as Jump;
        return "";
      };
    default:
      return printed(expression(node as Expression, scope));
  }
}

const printed =
  (value: Code): Code<string> =>
  (frame) =>
    str(value(frame));

function assignment(target: Expression, value: Code, scope: Scope): Code<string> {
  const assign = assigner(target, scope);
  return (frame) => {
    assign(frame, value(frame));
    return "";
  };
}

function assigner(target: Expression, scope: Scope): (frame: Frame, value: unknown) => void {
  scope.steps++;
  if (target.type === "Identifier") {
    const place = scope.declare(target.value);
    return (frame, value) => {
      frame[place] = value;
    };
  }
  if (target.type === "TupleLiteral") {
    const assigners = target.value.map((each) => assigner(each, scope));
    return (frame, value) => {
      const items = eachOf(value);
      if (items.length !== assigners.length)
        throw new Error(`cannot unpack ${items.length} values into ${assigners.length}`);
      for (const [at, assign] of assigners.entries()) assign(frame, items[at]);
    };
  }
  if (target.type !== "MemberExpression" || target.computed || target.property.type !== "Identifier")
    throw new Error("only a name or a namespace's attribute can be set");
  const [object, name] = [expression(target.object, scope), target.property.value];
  return (frame, value) => setAttribute(object(frame), name, value);
}

const namesIn = (target: Expression): string[] =>
  target.type === "Identifier" ? [target.value] : target.type === "TupleLiteral" ? target.value.flatMap(namesIn) : [];

/**
 * A block in the scope `inner`. Each name that it sets starts with the outer scope's value, and leaves that as it was.
 * So what one iteration sets does not reach the next, or a message would inherit its neighbour's reasoning.
 */
function body(nodes: readonly Statement[], inner: Scope): Code<string> {
  const set = flattened(nodes).flatMap((node) =>
    node.type === "Set" ? namesIn(node.assignee) : node.type === "Macro" ? [node.name.value] : [],
  );
  const fresh = [...new Set(set)].filter((name) => !inner.places.has(name));
  const copies = fresh.map((name) => ({ outer: inner.reader(name), place: inner.declare(name) }));
  const run = block(nodes, inner);
  if (copies.length === 0) return run;
  return (frame) => {
    spend(copies.length);
    for (const { outer, place } of copies) frame[place] = outer(frame);
    return run(frame);
  };
}

const scoped = (nodes: readonly Statement[], scope: Scope) => body(nodes, new Scope(scope, "block"));

interface LoopState {
  readonly items: readonly unknown[];
  readonly variable: Loop;
  text: string;
}

function loop({ loopvar, iterable, body: nodes, defaultBlock }: For, scope: Scope) {
  const isFiltered = iterable.type === "SelectExpression";
  const source = expression(isFiltered ? iterable.lhs : iterable, scope);
  const inner = new Scope(scope, "loop");
  const assign = assigner(loopvar, inner);
  const test = isFiltered ? expression(iterable.test, inner) : undefined;
  const testSteps = inner.steps;
  const place = inner.declare("loop");
  const run = body(nodes, inner);
  scope.steps += 4;
  const passes = (frame: Frame) => (item: unknown) => {
    spend(testSteps);
    assign(frame, item);
    return isTrue(test?.(frame));
  };
  return {
    start(frame: Frame): LoopState {
      const items = test ? itemsOf(source(frame)).filter(passes(frame)) : itemsOf(source(frame));
      const variable = new Loop(items);
      frame[place] = variable;
      return { items, variable, text: "" };
    },
    /** Runs one iteration, and says whether there is another. */
    next(frame: Frame, state: LoopState): boolean {
      const at = ++state.variable.index0;
      assign(frame, state.items[at]);
      state.text += run(frame);
      const breaks = meter.jump === "Break";
      meter.jump = undefined;
      return !breaks && at + 1 < state.items.length;
    },
    otherwise: scoped(defaultBlock, scope),
  };
}

function macro(parameters: readonly (Name | Keyword)[], nodes: readonly Statement[], scope: Scope): Code<Callable> {
  const inner = new Scope(scope, "macro");
  const names = parameters.map((each) => (each.type === "Identifier" ? each.value : each.key.value));
  const places = names.map((name) => inner.declare(name));
  const defaults = parameters.map((each) => (each.type === "Identifier" ? undefined : expression(each.value, inner)));
  const [caller, varargs, kwargs] = ["caller", "varargs", "kwargs"].map((name) =>
    names.includes(name) ? 0 : inner.declare(name),
  );
  const run = body(nodes, inner);
  return (definedIn) => (args, named) => {
    spend(8 + inner.steps + (inner.frame.size >>> 2));
    const frame: Frame = new Array(inner.frame.size);
    frame[0] = definedIn;
    for (const [at, name] of names.entries())
      frame[places[at] as number] =
        at < args.length ? args[at] : named.has(name) ? named.get(name) : defaults[at]?.(frame);
    if (caller) frame[caller] = named.get("caller");
    if (varargs && inner.used.has("varargs")) frame[varargs] = tuple(args.slice(names.length));
    if (kwargs && inner.used.has("kwargs"))
      frame[kwargs] = new Map([...named].filter(([name]) => name !== "caller" && !names.includes(name)));
    return run(frame);
  };
}

/** A run that yields now and then, so that its caller can let other work through. */
export type Pausing<T> = Generator<void, T, void>;

/** The template's own statements. Its outermost loops can pause between iterations; a generator would slow the rest. */
export function outermost(nodes: readonly Statement[], scope: Scope): Code<Pausing<string>> {
  const parts = nodes.map((node): Code<string | Pausing<string>> => {
    if (node.type === "For") return pausingLoop(node, scope);
    if (node.type !== "If" || !flattened([node]).some(({ type }) => type === "For")) return block([node], scope);
    const [test, yes, no] = [
      expression(node.test, scope),
      outermost(node.body, scope),
      outermost(node.alternate, scope),
    ];
    return (frame) => (isTrue(test(frame)) ? yes(frame) : no(frame));
  });
  return function* (frame) {
    let text = "";
    for (const part of parts) {
      const written = part(frame);
      text += typeof written === "string" ? written : yield* written;
      if (meter.left < meter.pauseAt) yield;
    }
    return text;
  };
}

function pausingLoop(node: For, scope: Scope): Code<Pausing<string>> {
  const { start, next, otherwise } = loop(node, scope);
  return function* (frame) {
    const state = start(frame);
    if (state.items.length === 0) return otherwise(frame);
    for (let slices = 0; next(frame, state); ) {
      if (meter.left >= meter.pauseAt) continue;
      // A loop that is on course to pass the limit by far is stopped early. Its first iterations may cost twice the mean.
      const projected = (++slices * SLICE * state.items.length) / state.variable.index;
      if (slices >= 20 && projected > 2.5 * MOST_STEPS) throw new TooMuchWork();
      yield;
    }
    return state.text;
  };
}
