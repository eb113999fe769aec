import { parseAst } from "vite";

/** Whether any bundler can see that evaluating this does nothing. */
function isPlain(node) {
  if (node.type === "ClassExpression") return !node.body.body.some((member) => member.computed);
  if (node.type === "ObjectExpression")
    return node.properties.every(({ computed, value }) => !computed && value && isPlain(value));
  if (node.type === "ArrayExpression") return node.elements.every(isPlain);
  return /^(Literal|Identifier|(Arrow)?FunctionExpression)$/.test(node.type);
}

/**
 * Marks the value of each top-level variable as free of side effects, so that a bundler may drop an unused one. That is
 * what `sideEffects: false` promises of whole files; a bundler cannot tell it of `const marker = oneOf(a, b)`.
 */
export function withPureTopLevel(code) {
  let marked = "";
  let at = 0;
  for (const { id, init } of parseAst(code).body.flatMap((statement) => statement.declarations ?? [])) {
    if (!init || isPlain(init)) continue;
    // A class takes its name from its variable only when it is assigned directly.
    const value = code.slice(init.start, init.end).replace(/^class (?=extends |\{)/, () => `class ${id.name} `);
    marked += `${code.slice(at, init.start)}/* @__PURE__ */ (() => (${value}))()`;
    at = init.end;
  }
  return marked + code.slice(at);
}
