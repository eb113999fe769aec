/** Puts the library's diagnosis of an output in the command's terms. */
import { diagnose, type Finding, type Fix } from "toolsift/diagnose";
import type { Flags } from "./flags.js";
import type { Job } from "./job.js";

/** A diagnosis parses the output once in each format, and the command would have to keep all of it. */
export const LONGEST_DIAGNOSED = 500_000;
const SAMPLE_LENGTH = 20_000;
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
  const steps = [fix.output === undefined ? fix.reason && `--finish-reason ${fix.reason}` : "--extract", flags].filter(
    Boolean,
  );
  const rivals = others.slice(0, MOST_RIVALS).flatMap(({ options }) => options.format ?? []);
  const more = others.length > MOST_RIVALS ? ", …" : "";
  return ` Try ${steps.join(" ")}${rivals.length > 0 ? ` (or ${rivals.join(", ")}${more})` : ""}.`;
}

function isWorthSaying({ code, fixes, call }: Finding, flags: Flags, job: Job): boolean {
  // The parser's own warning has said so.
  if (code === "draft-call" || code === "quoted-call") return false;
  // Someone who typed --no-tool-calls knows why the calls are text.
  if (code === "other-options" || code === "unopened-reasoning")
    return Boolean(fixes[0]?.reason) || Object.keys(fixes[0]?.options ?? {}).some((name) => !(name in flags.options));
  if (call === undefined) return true;
  // Remarks on a call that was read belong with the view, which is for people.
  return flags.action === "view" && (code !== "no-schema" || Boolean(job.options.tools));
}

/** Whether it says that the input is not raw output, but holds it. */
export const isWrapping = ({ code }: Finding): boolean => code === "captured-stream" || code === "escaped-output";

/** Lines for standard error, each once. */
export function adviceOn(output: string, flags: Flags, job: Job): string[] {
  if (output.length > LONGEST_DIAGNOSED) {
    // A captured stream takes 200 characters a token, and its start shows what it is.
    const start = output.slice(0, output.lastIndexOf("\n", SAMPLE_LENGTH) + 1);
    const isStream = diagnose(start, job.options).some(({ code }) => code === "captured-stream");
    return isStream ? ["This is a streamed response, with the output in pieces. Try --extract."] : [];
  }
  const findings = diagnose(output, job.options, job.reason).filter((finding) => isWorthSaying(finding, flags, job));
  return [...new Set(findings.map(({ message, fixes }) => message + remedy(fixes)))];
}
