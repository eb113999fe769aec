/** Finds the built-in formats under which an output holds more calls, and ranks them. */
import type { ParserOptions } from "../parser/options.js";
import { formatNames, getFormat } from "../parser/registry/formats.js";
import type { ParseResult } from "../shared/events.js";
import type { Fix } from "./findings.js";
import { convincingCalls, leftOver, type Reading, readingOf, readsMore, resultOf, type Trial, worth } from "./trial.js";

/** Most formats tolerate a relative's markup, and list their own first. */
function isOwnMarkup(trial: Trial, name: string, change: Partial<ParserOptions>): boolean {
  const format = getFormat(name);
  const ownOnly = { ...format, calls: format.calls?.slice(0, 1) ?? [] };
  return resultOf(trial, { ...change, format: ownOnly }).toolCalls.length > 0;
}

/** The signs of a good fit, the weightiest first. More is better. */
function merits(trial: Trial, name: string, { options, result }: Reading): number[] {
  return [
    worth(convincingCalls(result)),
    -leftOver(result),
    -result.toolCalls.filter(({ repaired }) => repaired).length,
    Number(isOwnMarkup(trial, name, options)),
    // The better known a format is, the more names it goes by, and the shorter its own.
    getFormat(name).aliases?.length ?? 0,
    -name.length,
  ];
}

/** The formats that read the most calls under `change`, if that is more than `current` has. The best fit is first. */
export function betterFormats(trial: Trial, current: ParseResult, change: Fix["options"] = {}): Reading[] {
  const ranked = formatNames
    .filter((name) => getFormat(name).name === name)
    .flatMap((name) => {
      const reading = readingOf(trial, { format: name, ...change });
      // A format that gains a call only by leaving the current one's tags as text is not the model's.
      const better = readsMore(reading.result, current) && leftOver(reading.result) <= leftOver(current);
      return better ? [{ reading, merits: merits(trial, name, reading) }] : [];
    })
    .sort((a, b) => b.merits.map((merit, at) => merit - (a.merits[at] ?? 0)).find(Boolean) ?? 0);
  return ranked.filter(({ merits: [calls] }) => calls === ranked[0]?.merits[0]).map(({ reading }) => reading);
}
