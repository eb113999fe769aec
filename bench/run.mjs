// The benchmark's command. A wrong output fails the run; a missed target is reported, and does not.
import { writeFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { hasPeers } from "./gateway/rig.mjs";
import { openChromium } from "./hosts/chromium.mjs";
import { openNode } from "./hosts/node.mjs";
import { printVerdicts, rowPrinter } from "./report.mjs";
import { SECTIONS } from "./sections.mjs";
import { judge } from "./targets.mjs";
import { hasRecordings } from "./workloads/recorded.mjs";

const USAGE = `Usage: npm run bench -- [SECTION[:PATTERN]]... [--quick] [--cpu | --chromium] [--json FILE]

  PATTERN      measures only the rows whose names match, as in "tokens:hermes (prose|code)"
  --quick      fewer and shorter rounds, without the slowest rows
  --cpu        counts the process's CPU time instead of time passed: steadier on a busy machine
  --chromium   runs in headless Chromium the sections that need nothing of Node's
  --json FILE  also writes every figure to FILE

Sections:
${Object.entries(SECTIONS)
  .map(([name, { title }]) => `  ${name.padEnd(12)} ${title}`)
  .join("\n")}`;

function refuse(message) {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const flag = { type: "boolean", default: false };
  try {
    return parseArgs({
      allowPositionals: true,
      options: { quick: flag, cpu: flag, chromium: flag, help: flag, json: { type: "string" } },
    });
  } catch (error) {
    refuse(error.message);
  }
}

const { values: flags, positionals } = readArguments();
if (flags.help) {
  console.log(USAGE);
  process.exit();
}
const { quick, cpu, chromium } = flags;
if (cpu && chromium) refuse("A page cannot read CPU time.");
const offered = Object.keys(SECTIONS).filter(
  (name) => (!chromium || SECTIONS[name].portable) && (name !== "recorded" || hasRecordings()),
);
if (!hasRecordings()) console.log("There is no ../shared, so real generations and gpt-oss's template are left out.");
if (!hasPeers()) console.log("@musistudio/llms is left out. To race it too, run: npm ci --prefix bench/peers");
const jobs = (positionals.length > 0 ? positionals : offered).map((argument) => {
  const [section, ...pattern] = argument.split(":");
  if (!offered.includes(section))
    refuse(`There is no section named ${section}${chromium ? " that runs in Chromium" : ""}.`);
  return { section, filter: pattern.join(":"), quick, cpu };
});

const host = chromium ? await openChromium() : openNode();
const machine = `${cpus()[0]?.model}, ${cpus().length} cores, ${process.platform} ${process.arch}`;
console.log(`${host.runtime}; ${machine}`);
console.log(`Medians of ${cpu ? "CPU time" : "time passed"}; (interquartile range); × the row's first.`);

const rows = [];
for (const job of jobs) {
  const { section } = job;
  const print = rowPrinter(section, SECTIONS[section].title);
  const before = rows.length;
  try {
    await host.run(job, (row) => {
      rows.push({ section, ...row });
      print(row);
    });
    if (rows.length === before) throw new Error(`No row matches ${job.filter}.`);
  } catch (error) {
    console.error(`\nThe section ${section} failed. ${error.message}`);
    process.exitCode = 1;
  }
}
await host.close();

const targets = judge(rows);
printVerdicts(targets);
const load = loadavg()[1];
console.log(
  `\nTook ${Math.round(performance.now() / 1000)} s. The load average over five minutes is ${load.toFixed(1)}.`,
);
if (flags.json)
  writeFileSync(
    flags.json,
    `${JSON.stringify({ runtime: host.runtime, machine, load, quick, cpu, rows, targets }, null, 2)}\n`,
  );
