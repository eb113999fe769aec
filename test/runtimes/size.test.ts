import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, inject, test } from "vitest";

const { consumer } = inject("folders");

/** A minified bundle, and its gzipped size, which is printed for the docs. */
async function bundle(contents, options = {}) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: consumer },
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    // Only `toolsift/node` may import these.
    external: contents.includes("toolsift/node") ? ["node:*"] : [],
    ...options,
  });
  const size = gzipSync(outputFiles[0].contents, { level: 9 }).length;
  console.log(`${(size / 1000).toFixed(1)} KB gzipped: ${contents}`);
  return { size, code: outputFiles[0].text };
}

/** Text that only one part of the package holds. */
const signs = {
  // The WASM header, as scripts/loaders.mjs spells it.
  core: "#{,{>{8$###",
  differ: '"append"',
  parser: "callsInFences",
  hermes: "[Calling tool:",
  otherFormats: /DSML|TOOL_CALLS|<\|channel\|>|<arg_key>/,
  chat: "chat.completion.chunk",
  responses: "function_call_arguments",
  anthropic: "content_block_start",
  upstream: "prompt_eval_count",
  relay: "relay writes to a ServerResponse",
  tokens: "This tokenizer cannot be used",
  grammar: "structural_tag",
  template: "add_generation_prompt",
  diagnose: "cut-before-name",
  gateway: "count_tokens",
  jinja: "Unknown statement type",
  sseReader: "invalid-retry",
};

const partsOf = ({ code }) =>
  Object.keys(signs).filter((part) =>
    signs[part] instanceof RegExp ? signs[part].test(code) : code.includes(signs[part]),
  );

// The `partialArguments` option brings the differ with it.
const parser = ["core", "differ", "parser"];
const everyFormat = await bundle('export * from "toolsift";');

test("the parser with every format is at most 70 KB gzipped", () => {
  expect(partsOf(everyFormat)).toEqual([...parser, "hermes", "otherFormats"]);
  expect(everyFormat.size).toBeLessThanOrEqual(70_000);
});

test("the gateway is at most 190 KB gzipped", async () => {
  expect((await bundle('export * from "toolsift/gateway";')).size).toBeLessThanOrEqual(190_000);
});

test("one format leaves the others out", async () => {
  const one = await bundle('export { createParser } from "toolsift/core"; export { hermes } from "toolsift/formats";');
  expect(partsOf(one)).toEqual([...parser, "hermes"]);
  expect(one.size).toBeLessThan(everyFormat.size);
});

test("the differ leaves out the tool parser and the formats", async () => {
  expect(partsOf(await bundle('export { createJsonDiffer } from "toolsift/json";'))).toEqual(["core", "differ"]);
});

test.each([
  ["createChatEncoder", "chat"],
  ["createResponsesEncoder", "responses"],
  ["createAnthropicEncoder", "anthropic"],
])("%s leaves out everything else", async (name, part) => {
  expect(partsOf(await bundle(`export { ${name} } from "toolsift/encoders";`))).toEqual([part]);
});

const optional = ["relay", "tokens", "grammar", "template", "diagnose", "gateway", "jinja", "sseReader"];

// Each sign is found here, so its absence from the parser's bundle means something.
test.each([
  ["http", ["sseReader"]],
  ["node", ["relay", "sseReader"]],
  ["tokens", ["tokens"]],
  ["grammar", ["grammar"]],
  ["template", ["template", "jinja"]],
  ["diagnose", ["diagnose"]],
  ["gateway", ["grammar", "template", "gateway", "jinja", "sseReader"]],
])("toolsift/%s holds, of the optional parts, only %j", async (entry, parts) => {
  const whole = await bundle(`export * from "toolsift/${entry}";`);
  expect(partsOf(whole).filter((part) => optional.includes(part))).toEqual(parts);
});

test("respond holds the parser, the encoders and the upstream readers", async () => {
  expect(partsOf(await bundle('export { respond } from "toolsift/http";'))).toEqual(
    expect.arrayContaining(["parser", "chat", "responses", "anthropic", "upstream"]),
  );
});

test.each([
  ["workerd", /from"\.\/core\.wasm"/],
  ["edge-light", /from"\.\/core\.wasm\?module"/],
])("the %s condition imports the core as a file, and leaves its inlined copy out", async (condition, imported) => {
  const options = { conditions: [condition], external: ["*.wasm", "*.wasm?module"] };
  const edge = await bundle(`export * from "toolsift"; // ${condition}, without core.wasm`, options);
  expect(edge.code).toMatch(imported);
  expect(partsOf(edge)).not.toContain("core");
});
