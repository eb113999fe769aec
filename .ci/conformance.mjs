// Runs the conformance cases in ../shared, and fails unless exactly those that contradict the contract differ.
import { spawnSync } from "node:child_process";

const CONTRADICT_THE_CONTRACT = [
  // The third call gives `radius` twice, but the case expects the first to be malformed.
  "llama3_json/irregular-llama-3.1-8b-instruct-en-parallel_67",
  // Rule 9 repairs no missing `]`, and qwen3_coder/rule-values-that-fit-no-type expects the opposite of the same input.
  "qwen3_coder/safe-value-bracket-missing",
];

const sets = ["conformance/cases", "conformance/safe", "conformance/slips", "recorded"].map(
  (set) => `../shared/${set}`,
);
const { stdout } = spawnSync(process.execPath, ["../shared/conformance/run.mjs", ...sets], {
  encoding: "utf8",
  stdio: ["ignore", "pipe", "inherit"],
});
const failed = [...stdout.matchAll(/^FAIL (\S+):/gm)].map(([, id]) => id).sort();
const isAsExpected = failed.join() === CONTRADICT_THE_CONTRACT.join();
console.log(
  isAsExpected ? `${stdout.trim().split("\n").at(-1)}, which contradict the contract: ${failed.join(", ")}` : stdout,
);
if (!isAsExpected) process.exitCode = 1;
