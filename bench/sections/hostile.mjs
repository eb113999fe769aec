// Each hostile shape at two sizes, in token-sized chunks and in one piece. Linear work costs ten times as much.
import { parse } from "toolsift";
import { feedingEntry, feedToolsift } from "../contenders/index.mjs";
import { expectSame } from "../outcome.mjs";
import { race } from "../race.mjs";
import { HOSTILE_SHAPES, writeShape } from "../workloads/hostile.mjs";
import { piecesOf } from "../workloads/index.mjs";
import { TOOLS } from "../workloads/tools.mjs";

const SIZES = { "40 KB": 4e4, "400 KB": 4e5 };
const CHUNK_SIZES = { "by 4": 4, whole: 1e6 };
const NS_PER_MICROSECOND = 1000;

function digestOf(events) {
  const joined = (type) => events.map((event) => (event.type === type ? event.text : "")).join("");
  const calls = events.filter(({ type }) => type === "tool-call-end");
  return [joined("text"), joined("reasoning"), calls.map((call) => [call.name, call.arguments, call.status])];
}

function entryFor(format, shape, size, chunkSize) {
  const options = { format, tools: TOOLS };
  const text = writeShape(shape, SIZES[size]);
  const { segments, toolCalls } = parse(text, options, "stop");
  const statuses = [...new Set(toolCalls.map(({ status }) => status))];
  expectSame(statuses, shape.status ? [shape.status] : [], `The status of ${format} ${shape.name}`);
  const expected = digestOf([...segments, ...toolCalls.map((call) => ({ ...call, type: "tool-call-end" }))]);
  const workload = { chunks: piecesOf(text, chunkSize), options, expected };
  return { ...feedingEntry(size, feedToolsift, workload, digestOf), units: NS_PER_MICROSECOND };
}

export default function* hostile(context) {
  // There are many rows, and quadratic work would show as a factor of ten.
  const pace = { ...context.pace, warmUpMs: 15, rounds: context.quick ? 5 : 11, budgetMs: 150 };
  for (const [format, shapes] of Object.entries(HOSTILE_SHAPES))
    for (const shape of shapes)
      for (const [chunking, chunkSize] of Object.entries(CHUNK_SIZES)) {
        const name = `${format} ${shape.name}, ${chunking}`;
        if (!context.wants(name)) continue;
        const entries = Object.keys(SIZES).map((size) => entryFor(format, shape, size, chunkSize));
        yield { name, unit: "µs", results: race(entries, { ...context, pace }) };
      }
}
