// Draws the cost of a token against the size of its argument, from a full run's figures.
// Usage: node bench/chart.mjs RUN.json [docs/cost.svg]
import { readFileSync, writeFileSync } from "node:fs";
import { ARGUMENT_SIZES } from "./workloads/index.mjs";

const [WIDTH, HEIGHT] = [720, 440];
const PLOT = { left: 70, right: 510, top: 70, bottom: 385 };
const LABEL_HEIGHT = 16;
/** Mid tones, which read on white and on black: an image cannot know the colour of the page around it. */
const INK = "#768390";
const SERIES = [
  { key: "peer", label: "@ai-sdk-tool/parser", colour: "#d9622b", dash: "none" },
  { key: "toolsift", label: "toolsift", colour: "#2f81f7", dash: "none" },
  { key: "plain JS", label: "plain JS, hermes only", colour: "#2a9d6f", dash: "7 4" },
  { key: "floor", label: "floor (parses nothing)", colour: INK, dash: "2 4" },
];

const [source, destination = new URL("../docs/cost.svg", import.meta.url)] = process.argv.slice(2);
if (!source) throw new Error("Usage: node bench/chart.mjs RUN.json [docs/cost.svg]");
const { rows, runtime } = JSON.parse(readFileSync(source, "utf8"));

const lines = SERIES.map((series) => {
  const points = Object.entries(ARGUMENT_SIZES).flatMap(([size, bytes]) => {
    const row = rows.find(({ section, name }) => section === "tokens" && name === `hermes code ${size}`);
    return row?.results[series.key] ? { bytes, ns: row.results[series.key].value } : [];
  });
  if (points.length < 2)
    throw new Error(`${source} has too few figures for ${series.label}. Run tokens without --quick.`);
  return { ...series, points };
});

const powers = lines.flatMap(({ points }) => points.map(({ ns }) => Math.log10(ns)));
const [lowest, highest] = [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))];
const sizes = Object.values(ARGUMENT_SIZES);
const between = (from, to, share) => Math.round(from + (to - from) * share);
const x = (bytes) =>
  between(PLOT.left + 20, PLOT.right, Math.log(bytes / sizes[0]) / Math.log(sizes.at(-1) / sizes[0]));
const y = (ns) => between(PLOT.bottom, PLOT.top, (Math.log10(ns) - lowest) / (highest - lowest));
const text = (left, top, content, attributes = "") => `<text x="${left}" y="${top}" ${attributes}>${content}</text>`;

function duration(ns) {
  const [unit, scale] = ns >= 1e6 ? ["ms", 1e6] : ns >= 1e3 ? ["µs", 1e3] : ["ns", 1];
  return `${Math.round(ns / scale)} ${unit}`;
}

function drawAxes() {
  const decades = Array.from({ length: highest - lowest + 1 }, (_, at) => 10 ** (lowest + at));
  return [
    ...decades.flatMap((ns) => [
      `<path d="M${PLOT.left} ${y(ns)}H${PLOT.right}" stroke="${INK}" opacity="0.3"/>`,
      text(PLOT.left - 8, y(ns) + 4, duration(ns), 'text-anchor="end"'),
    ]),
    ...Object.entries(ARGUMENT_SIZES).map(([size, bytes]) =>
      text(x(bytes), PLOT.bottom + 20, size, 'text-anchor="middle"'),
    ),
    text((PLOT.left + PLOT.right) / 2, PLOT.bottom + 43, "Size of the argument", 'text-anchor="middle"'),
  ];
}

/** Each label stands at its line's end, or just under the label above. */
function drawLines() {
  let labelY = 0;
  return lines
    .toSorted((a, b) => b.points.at(-1).ns - a.points.at(-1).ns)
    .flatMap(({ label, colour, dash, points }) => {
      const last = points.at(-1);
      const path = points.map(({ bytes, ns }) => `${x(bytes)},${y(ns)}`).join(" ");
      labelY = Math.max(y(last.ns) + 4, labelY + LABEL_HEIGHT);
      return [
        `<polyline points="${path}" fill="none" stroke="${colour}" stroke-width="2.5" stroke-dasharray="${dash}"/>`,
        ...points.map(({ bytes, ns }) => `<circle cx="${x(bytes)}" cy="${y(ns)}" r="3.5" fill="${colour}"/>`),
        text(x(last.bytes) + 10, labelY, `${label}: ${duration(last.ns)}`, `fill="${colour}"`),
      ];
    });
}

const title = "Cost of one token, by the size of the argument that it is in";
const parts = [
  `<title>${title}</title>`,
  text(16, 24, title, 'font-size="16" font-weight="600"'),
  text(16, 44, `Source code in a hermes call, Qwen3 tokens, ${runtime}. Both axes are logarithmic; lower is better.`),
  ...drawAxes(),
  ...drawLines(),
];
writeFileSync(
  destination,
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" font-family="system-ui, sans-serif" font-size="12" fill="${INK}">\n${parts.join("\n")}\n</svg>\n`,
);
