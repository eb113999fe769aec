import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { project } from "./project.ts";

test.each(readdirSync("examples/engines"))("the recipe %s agrees with its package's types", (recipe) => {
  const runtime = recipe === "workers-ai.mjs" ? { lib: ["es2023"], types: ["@cloudflare/workers-types"] } : {};
  const compilerOptions = {
    ...runtime,
    strict: true,
    checkJs: true,
    noEmit: true,
    skipLibCheck: true,
    module: "preserve",
  };
  const config = `${project}/tsconfig.${recipe}.json`;
  writeFileSync(config, JSON.stringify({ compilerOptions, files: [`examples/engines/${recipe}`] }));
  const { status, stdout } = spawnSync("node_modules/.bin/tsc", ["--project", config], { encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
