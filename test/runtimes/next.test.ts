// The routes in consumer/app/, built by `next build` and served by `next start`.
import { spawn } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, inject, onTestFinished, test } from "vitest";
import { installConsumer } from "./install.js";
import { env, run } from "./programs.js";
import { expectCorrect } from "./report.js";

const { scratch, tarball } = inject("folders");

// Next.js builds only from inside the project's own node_modules.
const site = join(scratch, "next");
await installConsumer(site, tarball, "next@16.5.3", "react@19.3.1", "react-dom@19.3.1");
// These would have it install TypeScript.
for (const file of ["typed.ts", "typed-node.ts"]) rmSync(join(site, file));
// With `"type": "module"`, its webpack build fails on any edge route, even an empty one.
await run("npm", ["pkg", "delete", "type"], site);
const next = join(site, "node_modules/.bin/next");

async function start() {
  const args = ["start", "--hostname", "127.0.0.1", "--port", "0"];
  const server = spawn(next, args, { cwd: site, env, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => server.kill("SIGKILL"));
  for await (const line of createInterface(server.stdout)) {
    const url = /http:\/\/127\S+/.exec(line)?.[0];
    if (url) return url;
  }
  throw new Error("next start stopped.");
}

test.each(["turbopack", "webpack"])(
  "an edge route and a Node route run, built by %s",
  { timeout: 600_000 },
  async (bundler) => {
    await run(next, ["build", `--${bundler}`], site);
    // The local sandbox compiles bytes, but the hosted one does not. So the core must have come as a file.
    const { functions } = JSON.parse(readFileSync(join(site, ".next/server/middleware-manifest.json"), "utf8"));
    expect(functions["/edge/route"].wasm).toHaveLength(1);

    const url = await start();
    for (const route of ["edge", "node"]) {
      const { report, error, sandbox } = await (await fetch(`${url}/${route}`, { method: "POST" })).json();
      expect(error).toBeUndefined();
      expect(sandbox).toBe(route === "edge");
      expectCorrect(report);
    }
  },
);
