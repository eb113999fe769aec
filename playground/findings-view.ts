/** What may have cost the output a call, with a button for each change that brings the call out; and the parser's warnings. */
import type { Finding, Fix } from "toolsift/diagnose";
import { button, byId, element } from "./dom.js";
import { modelsOf } from "./model-search.js";
import type { Recording } from "./recording.js";

const MOST_FIXES = 3;
const MOST_WARNINGS = 5;

const box = byId("findings", HTMLElement);

/** Such as "Use glm45", or "Unescape it, and set lenient: true". */
function labelOf({ output, reason, options: { format, tools, ...others } }: Fix, code: Finding["code"]): string {
  const steps = [
    output !== undefined && (code === "captured-stream" ? "join it" : "unescape it"),
    output === undefined && reason && `set finishReason: ${reason}`,
    format !== undefined && `use ${format}`,
    tools && "add it to the tools",
    ...Object.entries(others).map(([name, value]) => `set ${name}: ${value}`),
  ];
  return steps
    .filter(Boolean)
    .join(" and ")
    .replace(/^./, (letter) => letter.toUpperCase());
}

function showFinding({ code, message, fixes }: Finding, apply: (fix: Fix) => void): HTMLElement {
  const buttons = fixes.slice(0, MOST_FIXES).map((fix, rank) => {
    const made = button(labelOf(fix, code), () => apply(fix), rank === 0 ? "primary" : "");
    if (fix.options.format) made.title = modelsOf(fix.options.format);
    return made;
  });
  const more = fixes.slice(MOST_FIXES).map(({ options }) => options.format);
  const rest = more.length > 0 && element("span", "hint", `or ${more.join(", ")}`);
  return element(
    "div",
    "finding",
    element("p", "", message),
    fixes.length > 0 && element("div", "fixes", ...buttons, rest),
  );
}

/** A finding about a call that was read is shown on that call's card. */
export function showFindings({ findings, warnings }: Recording, apply: (fix: Fix) => void): void {
  const others = warnings.filter(({ code }) => !findings.some((finding) => finding.code === code));
  const lines = [...new Set(others.map(({ code, message }) => `Warning (${code}): ${message}`))];
  if (lines.length > MOST_WARNINGS) lines.splice(MOST_WARNINGS, Infinity, `And ${lines.length - MOST_WARNINGS} more.`);
  box.replaceChildren(
    ...findings.filter(({ call }) => call === undefined).map((finding) => showFinding(finding, apply)),
    ...lines.map((line) => element("p", "finding warning", line)),
  );
}
