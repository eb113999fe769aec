// Prints rows and verdicts as lines of text.
import { ratio } from "./race.mjs";

const NAME_WIDTH = 44;

const figure = (value) =>
  value.toLocaleString("en", Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });

/** Returns a function that prints a section's rows as they come, naming the unit whenever it changes. */
export function rowPrinter(section, title) {
  let lastUnit;
  return ({ name, unit, results }) => {
    if (unit !== lastUnit) console.log(`\n${section}: ${title}; ${unit}`);
    lastUnit = unit;
    const [first] = Object.values(results);
    const cells = Object.entries(results).map(([contender, result]) => {
      const { value, spread, samples } = result;
      const times = samples && result !== first ? `×${figure(ratio(result, first))}`.padEnd(7) : "";
      const range = spread === undefined ? "" : `(${Math.round(spread * 100)}%)`;
      return `${contender} ${figure(value).padStart(6)} ${range.padEnd(6)}${times}`;
    });
    console.log(`  ${name.padEnd(NAME_WIDTH)} ${cells.join(" ")}`.trimEnd());
  };
}

export function printVerdicts(verdicts) {
  if (verdicts.length > 0) console.log("\nTargets, each by its worst row");
  for (const { label, most, least, met, missedBy, figures } of verdicts) {
    const [worst, best] = [figures[0], figures.at(-1)];
    const bound = least ? `≥ ${figure(least)}` : `≤ ${figure(most)}`;
    const others = `; best ${figure(best.value)}; ${figures.length - missedBy.length} of ${figures.length} meet it`;
    console.log(
      `  ${met ? "met   " : "MISSED"} ${label.padEnd(52)} ${figure(worst.value).padStart(6)} ${bound.padEnd(8)} ${worst.name}${figures.length > 1 ? others : ""}`,
    );
  }
}
