/** Puts the library's diagnosis of an output in the command's terms. */
import { diagnose, type Finding, type Fix } from "toolsift/diagnose";
import type { Flags } from "./flags.js";
import type { Job } from "./job.js";

/** A diagnosis parses the output once in each format, and the command would have to keep all of it. */
export const LONGEST_DIAGNOSED = 500_000;
const MOST_RIVALS = 5;

/** `callsInReasoning: true` is `--calls-in-reasoning`. */
function flagFor([option, value]: [string, unknown]): string {
  const name = option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  if (option === "tools") return "--tools FILE";
  if (typeof value === "boolean") return value ? `--${name}` : `--no-${name}`;
  return `--${name} ${value}`;
}

function remedy([fix, ...others]: readonly Fix[]): string {
  if (!fix) return "";
  const flags = Object.entries(fix.options).map(flagFor).join(" ");
  const steps = [fix.output !== undefined && "the string's own text, as jq -r prints it", flags].filter(Boolean);
  const rivals = others.slice(0, MOST_RIVALS).flatMap(({ options }) => options.format ?? []);
  const more = others.length > MOST_RIVALS ? ", …" : "";
  return ` Try ${steps.join(", with ")}${rivals.length > 0 ? ` (or ${rivals.join(", ")}${more})` : ""}.`;
}

function isWorthSaying({ code, fixes, call }: Finding, flags: Flags, job: Job): boolean {
  // Someone who typed --no-tool-calls knows why the calls are text.
  if (code === "other-options") return !Object.keys(fixes[0]?.options ?? {}).every((name) => name in flags.options);
  if (call === undefined) return true;
  // Remarks on a call that was read belong with the view, which is for people.
  return flags.action === "view" && (code !== "no-schema" || Boolean(job.options.tools));
}

/** Lines for standard error, each once. */
export function adviceOn(output: string, flags: Flags, job: Job): string[] {
  const findings = diagnose(output, job.options, job.reason).filter((finding) => isWorthSaying(finding, flags, job));
  return [...new Set(findings.map(({ message, fixes }) => message + remedy(fixes)))];
}
