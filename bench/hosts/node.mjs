// Runs each section in a Node process of its own, so that none inherits another's heap or compiled code.
import { fork } from "node:child_process";
import { once } from "node:events";

export const openNode = () => ({
  runtime: `Node ${process.versions.node}`,
  async run(job, onRow) {
    const child = fork(new URL("node-process.mjs", import.meta.url), [JSON.stringify(job)], {
      execArgv: ["--expose-gc", ...process.execArgv],
    });
    child.on("message", onRow);
    const [code, signal] = await once(child, "close");
    if (code !== 0) throw new Error(`Its process ended with ${signal ?? `code ${code}`}.`);
  },
  close() {},
});
