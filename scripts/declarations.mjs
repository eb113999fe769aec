// Writes the type declarations that the entry points need, and no others.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

/** `entries` are paths from the project's root, such as `bindings/entries/index.d.ts`. */
export function writeDeclarations(entries, folder) {
  const tsc = ["node_modules/typescript/bin/tsc", "--emitDeclarationOnly", "--outDir", folder];
  execFileSync(process.execPath, tsc, { stdio: "inherit" });

  // The loop also visits the files that it adds.
  const needed = new Set(entries.map((entry) => join(folder, entry)));
  for (const file of needed)
    for (const [, path] of readFileSync(file, "utf8").matchAll(/(?:from |import[ (])"(\.[^"]+)\.js"/g))
      needed.add(join(dirname(file), `${path}.d.ts`));

  // In this order, a folder comes after its files.
  for (const name of readdirSync(folder, { recursive: true }).sort().reverse()) {
    const path = join(folder, name);
    if (statSync(path).isFile() ? !needed.has(path) : readdirSync(path).length === 0) rmSync(path, { recursive: true });
  }
}
