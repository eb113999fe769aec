/**
 * Claude Code reads only its last `--settings`. A user's own would undo the one that names the gateway, and the
 * conversation would go to whatever address their settings.json has. So the two are merged.
 */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isObject, tryParse } from "../../shared/json.js";
import { usageError } from "../errors.js";
import { readText } from "../files.js";
import { objectIn } from "./agents.js";

/** Splits `--settings VALUE` and `--settings=VALUE` from the other arguments. */
export function splitSettings(args: readonly string[]): { values: string[]; others: string[] } {
  const rest = [...args];
  const [values, others]: [string[], string[]] = [[], []];
  while (rest.length > 0 && rest[0] !== "--") {
    const arg = rest.shift() ?? "";
    if (arg === "--settings") values.push(rest.shift() ?? "");
    else if (arg.startsWith("--settings=")) values.push(arg.slice("--settings=".length));
    else others.push(arg);
  }
  return { values, others: [...others, ...rest] };
}

/**
 * `args` are launch's and then the user's, whose settings win, but for the address. They may have secrets, so they go
 * in a file in `folder`.
 */
export async function withOneSettings(args: string[], folder: string): Promise<string[]> {
  const { values, others } = splitSettings(args);
  if (values.length < 2) return args;
  const [first = "", last = ""] = [values[0], values.at(-1)];
  const ours = objectIn(tryParse(first));
  const theirs = tryParse(/^\s*\{/.test(last) ? last : await readText(last));
  if (!isObject(theirs)) throw usageError("Claude Code's --settings takes a JSON object, or a file that has one");
  const merged = (name: string) => ({ ...objectIn(ours[name]), ...objectIn(theirs[name]) });
  const deny = [ours, theirs].flatMap(({ permissions }) => objectIn(permissions).deny ?? []);
  const route = Object.entries(objectIn(ours.env)).filter(([name]) => /_BASE_URL$|^CLAUDE_CODE_USE_/.test(name));
  const env = { ...merged("env"), ...Object.fromEntries(route) };
  const file = join(folder, "claude-settings.json");
  await writeFile(file, JSON.stringify({ ...theirs, env, permissions: { ...merged("permissions"), deny } }));
  return ["--settings", file, ...others];
}
