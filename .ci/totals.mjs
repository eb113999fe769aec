// Sums Vitest's JSON reports. A test that did not pass, even a skipped one, fails the run.
// Usage: node .ci/totals.mjs REPORT...
import { readFileSync } from "node:fs";

const reports = process.argv.slice(2).map((file) => JSON.parse(readFileSync(file, "utf8")));
const sum = (field) => reports.reduce((total, report) => total + report[field], 0);

const passed = sum("numPassedTests");
const failed = sum("numFailedTests");
const skipped = sum("numTotalTests") - passed - failed;
console.log(`${passed} passed, ${failed} failed, ${skipped} skipped`);
if (passed === 0 || failed + skipped > 0) process.exitCode = 1;
