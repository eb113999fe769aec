/** One reply with text before, between and after its calls, in every combination that has gone wrong somewhere. */
import { expect } from "vitest";
import { writers } from "./upstreams.js";

const REASONING = ["reasoning", "Two calls, if 1 < 2."];
const BEFORE = ["text", "  Checking 東京 🌦 now.\n"];
const FIRST = ["call", "weather", { city: 'To"kyo}', days: 2 }];
const BETWEEN = ["text", "\n\ndata: [DONE]\n\nAnd again: "];
const SECOND = ["call", "weather", { city: "007" }];
const AFTER = ["text", " Done. \n"];

export const scenarios = Object.entries(writers).flatMap(([format, write]) =>
  [true, false].flatMap((reasons) =>
    ["keep", "drop"].map((textAfterCalls) => {
      const all = [...(reasons ? [REASONING] : []), BEFORE, FIRST, BETWEEN, SECOND, AFTER];
      const pieces = all.map(([type, ...rest]) => (type === "text" ? rest[0] : write[type](...rest)));
      const output = pieces.join("");
      const afterCall = pieces.slice(0, all.indexOf(FIRST) + 1).join("").length;
      return {
        title: `${format}, reasoning ${reasons}, textAfterCalls ${textAfterCalls}`,
        options: { format, textAfterCalls },
        chunkings: [[output], [output.slice(0, afterCall), output.slice(afterCall)], output.split("")],
        parts: textAfterCalls === "keep" ? all : all.filter((part) => part !== BETWEEN && part !== AFTER),
      };
    }),
  ),
);

const ofType = (parts, type) => parts.filter((part) => part[0] === type);
const textOf = (parts) => ofType(parts, "text").reduce((text, part) => text + part[1], "");

/** Chat has one string for all text, so its clients can keep order only within a type. */
export const byType = (parts) => [...ofType(parts, "reasoning"), ["text", textOf(parts)], ...ofType(parts, "call")];

export function expectReply(reply, parts, { stream, arrange = (same) => same }) {
  expect(arrange(reply.parts)).toEqual(arrange(parts));
  expect(reply.deltas.join("")).toBe(stream ? textOf(parts) : "");
  expect(new Set(reply.ids).size).toBe(2);
  expect(reply.stop).toBe("calls");
  expect(reply.usage).toEqual([11, 7]);
}

const GOOD = '<tool_call>{"name": "time", "arguments": {"city": "Oslo"}}</tool_call>';
const OPEN = '<tool_call>{"name": "weather", "arguments": ';

/** `hermes` output whose `weather` call must never run, with the upstream's finish reason. */
export const brokenCalls = [
  ["cut in a value", `${OPEN}{"city": "Tokyo", "argv": ["rm", "-rf", "/tm`, "length"],
  ["cut after a finished value", `${OPEN}{"city": "Tokyo"`, "length"],
  ["cut after a nested object", `${OPEN}{"city": "Tokyo", "at": {"hour": 1}`, "length"],
  ["cut before any argument", OPEN, "length"],
  ["cut, for an unknown reason", `${OPEN}{"city": "Tokyo"`, "unheard-of"],
  ["cut, after a good call", `${GOOD}${OPEN}{"city": "Tokyo"`, "length"],
  ["stopped in a value", `${OPEN}{"city": "Tok`, "stop"],
  ["malformed", `${OPEN}{"city": "Tokyo", "days": oops}}</tool_call>`, "stop"],
  ["malformed, then text", `${OPEN}{"city": "Tokyo", "days": oops}}</tool_call>Done.`, "stop"],
  ["malformed, then a good call", `${OPEN}{"city": "Tokyo", "days": oops}}</tool_call>${GOOD}`, "stop"],
];

export const goodCall = GOOD;

/** The inputs that were run, but for the good call's. */
export const wronglyRun = (ran) => ran.filter((input) => input.city !== "Oslo");
