// Time is linear. The checked build counts the units of text that the core reads and copies, which no machine's load changes.
import { expect, test } from "vitest";
import { HOSTILE_SHAPES, writeShape } from "../../bench/workloads/hostile.mjs";
import { TOOLS as tools } from "../../bench/workloads/tools.mjs";
import { workFor } from "../../fuzz/audit.mjs";
import { pieces } from "../support/events.ts";

/** Twice the limit on a key. Up to that limit input may be deferred, which costs less. */
const SMALL = 8192;
/** Quadratic work would cost this many times more a unit. */
const GROWTH = 8;
const MOST_WORK_A_UNIT = 200;

const shapes = Object.entries(HOSTILE_SHAPES).flatMap(([format, each]) =>
  each.map((shape) => [format, shape.name, shape]),
);

const OPEN_VALUE = "<tool_call><function=write_file><parameter=content>";
const hardShape = (name, part) => ["qwen3_coder", name, { head: "", part, tail: "" }];

// Each part's search runs to the end of the output and fails. Only a budget for reading again keeps these linear.
shapes.push(
  hardShape("drafts that never end", `<think>${OPEN_VALUE}</think>`),
  hardShape("quotations that never end", `So \`${OPEN_VALUE}\`\n`),
  hardShape(
    "closers that are data",
    `${OPEN_VALUE}<parameter=a></parameter></function></tool_call><tool_call></parameter>x`,
  ),
);

test.each(shapes)("%s: %s", (format, _name, shape) => {
  for (const options of [{}, { tools }, { tools, lenient: true, coerce: true }]) {
    for (const size of [1, 5, Number.POSITIVE_INFINITY]) {
      const [small, large] = [SMALL, SMALL * GROWTH].map((length) => {
        const output = writeShape(shape, length);
        return workFor(pieces(output, Math.min(size, output.length)), { format, ...options }) / output.length;
      });
      const how = `chunks of ${size} with ${Object.keys(options)}`;
      expect(large, how).toBeGreaterThan(0);
      expect(large, how).toBeLessThan(Math.min(small * 2, MOST_WORK_A_UNIT));
    }
  }
});
