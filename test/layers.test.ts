// Imports point one way, so that each folder can be read knowing only those before it.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { describe, expect, test } from "vitest";

/** A folder may import from those before it. The files at the top are the entry points, which nothing imports. */
const LAYERS = {
  assembly: "runtime abi checks text output json state call edges nodes engine tokens transcoder".split(" "),
  bindings:
    `shared format formats tools compiler wasm json parser batch registry detect tokens streams protocols upstream
    http node ai-sdk grammar template diagnose gateway cli`.split(/\s+/),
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
  const folderOf = (file) => (file.split("/").length > 2 ? file.split("/")[1] : undefined);
  const layerOf = (file) => (folderOf(file) ? layers.indexOf(folderOf(file)) : layers.length);
  const ownImports = (file) => importsOf(file).filter((target) => target.startsWith(root));

  test("has a layer for each folder, and two files at its top", () => {
    expect([...new Set(files.map(folderOf).filter(Boolean))].sort()).toEqual([...layers].sort());
    expect(files.filter((file) => !folderOf(file))).toHaveLength(2);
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

  test("import nothing of the core but its numbers", () => {
    expect(files.flatMap(importsOf).filter((target) => /^assembly\/(?!abi\/)/.test(target))).toEqual([]);
  });

  test("touch the core's exports and memory only in wasm/", () => {
    const touches = (file) =>
      /\.(exports|inputUnits|inputBytes)\b|instance\.(words|units)\b|#wasm/.test(readFileSync(file, "utf8"));
    expect(files.filter(touches).filter((file) => !file.startsWith("bindings/wasm/"))).toEqual([]);
  });
});
