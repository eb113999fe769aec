// Loaded into a proxy's process, to tell its parent what the process has used. Sizes are in bytes, and time in µs.
import { setTimeout as sleep } from "node:timers/promises";

process.on("message", async ({ collect }) => {
  // Finalisers let go only between turns of the event loop.
  for (let pass = 0; collect && pass < 3; pass++) await sleep(10).then(globalThis.gc);
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const { heapUsed, external, rss } = process.memoryUsage();
  process.send({ cpu: userCPUTime + systemCPUTime, held: heapUsed + external, resident: rss, peak: maxRSS * 1024 });
});
process.on("disconnect", () => process.exit());
