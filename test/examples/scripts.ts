import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const example = (path) => fileURLToPath(new URL(`../../examples/${path}`, import.meta.url));

/** Runs an example to its end, as a user would. Rejects, with `code` and `stderr`, if it fails. */
export const runExample = (path, args, env = {}) =>
  promisify(execFile)(process.execPath, [example(path), ...args], { env });

export const tokensOf = (output) => output.match(/.{1,4}/gs);

/** What a Qwen3 model writes in the two turns of gateway/client.mjs, and what that client then prints. */
export const weekdayLoop = {
  turns: [
    '<think>\nA tool knows.\n</think>\n\n<tool_call>\n{"name": "weekday", "arguments": {"date": "2030-03-01"}}\n</tool_call>',
    "<think>\nDone.\n</think>\n\nIt is a Friday.",
  ],
  printed: /^\[call\] weekday {"date": ?"2030-03-01"}\n\[result\] Friday\nIt is a Friday\.\n$/,
};
