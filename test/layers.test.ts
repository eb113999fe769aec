// Imports point one way, so that each folder can be read knowing only those before it.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { describe, expect, test } from "vitest";

/**
 * A folder may import from those before it. A folder that is not listed belongs to the nearest one above it that is.
 * The core's two top files, and `entries/`, are the entry points.
 */
const LAYERS = {
  assembly: "runtime abi checks text output json state call edges nodes engine tokens transcoder .".split(" "),
  bindings: [
    "shared",
    "format",
    "format/builtin",
    "format/detect",
    "tools",
    "parser/compiler",
    "parser/wasm",
    "parser/json",
    "parser",
    "parser/batch",
    "parser/registry",
    "parser/tokens",
    "protocols",
    "prompt/write",
    "prompt/grammar",
    "prompt/template",
    "reply/streams",
    "reply/upstream",
    "reply/splitter",
    "reply",
    "reply/passthrough",
    "reply/node",
    "reply/ai-sdk",
    "diagnose",
    "gateway",
    "cli",
    "entries",
  ],
};

const sourcesIn = (root) =>
  readdirSync(root, { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => posix.join(root, ...file.split(/[\\/]/)));

const importsOf = (file) =>
  [...readFileSync(file, "utf8").matchAll(/(?:from |import\()"(\.[^"]*?)(?:\.js)?"/g)].map(
    ([, path]) => `${posix.join(posix.dirname(file), path)}.ts`,
  );

describe.each(Object.entries(LAYERS))("%s/", (root, layers) => {
  const files = sourcesIn(root);
  const layerOf = (path) => {
    const folder = posix.dirname(path);
    const layer = layers.indexOf(posix.relative(root, folder) || ".");
    return layer >= 0 || folder === root ? layer : layerOf(folder);
  };
  const ownImports = (file) => importsOf(file).filter((target) => target.startsWith(root));

  test("has a layer for each file, and a file for each layer", () => {
    expect([...new Set(files.map((file) => layers[layerOf(file)] ?? file))].sort()).toEqual([...layers].sort());
  });

  test("imports only from earlier layers", () => {
    const upwards = files.flatMap((file) =>
      ownImports(file)
        .filter((target) => layerOf(target) > layerOf(file))
        .map((target) => `${file} -> ${target}`),
    );
    expect(upwards).toEqual([]);
  });

  test("has no cycle of imports", () => {
    const cycles = [];
    const visited = new Set();
    const visit = (file, path) => {
      if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(" -> "));
      else if (visited.size < visited.add(file).size)
        for (const target of ownImports(file)) visit(target, [...path, file]);
    };
    for (const file of files) visit(file, []);
    expect(cycles).toEqual([]);
  });

  test("opens each file with its job", () => {
    expect(files.filter((file) => !/^(#!.*\n|\/\/\/.*\n)?(\/\/ |\/\*\*)/.test(readFileSync(file, "utf8")))).toEqual([]);
  });
});

describe("the bindings", () => {
  const files = sourcesIn("bindings");

  test("have at most 12 folders", () => {
    expect(readdirSync("bindings").length).toBeLessThanOrEqual(12);
  });

  test("import nothing of the core but its numbers", () => {
    expect(files.flatMap(importsOf).filter((target) => /^assembly\/(?!abi\/)/.test(target))).toEqual([]);
  });

  test("touch the core's exports and memory only in wasm/", () => {
    const touches = (file) =>
      /\.(exports|inputUnits|inputBytes)\b|instance\.(words|units)\b|#wasm/.test(readFileSync(file, "utf8"));
    expect(files.filter(touches).filter((file) => !file.startsWith("bindings/parser/wasm/"))).toEqual([]);
  });
});
