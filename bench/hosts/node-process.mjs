// Runs one section, and sends its rows to the parent process.
import { contextFor } from "../sections.mjs";
import { tokenize } from "../workloads/tokenize.mjs";

function cpuTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const job = JSON.parse(process.argv[2]);
const { default: section } = await import(`../sections/${job.section}.mjs`);
for await (const row of section(contextFor(job, job.cpu ? cpuTime : () => performance.now(), tokenize)))
  await new Promise((sent) => process.send(row, sent));
