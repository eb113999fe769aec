/**
 * Learns the shape of an upstream's ordinary frame. Nearly every frame of a stream equals the one before, but for its
 * text and a few counters, so the core can read the rest without parsing JSON:
 *
 *     data: {"id":"cmpl-1","created":17,"choices":[{"text":"Hi","finish_reason":null}]}
 *     data: {"id":" Word ","created":Integer,"choices":[{"text":" Text ","finish_reason":null}]}
 *
 * The general reader stays the judge: a shape is used only if that reader finds the text, and nothing else, in it.
 */
import { Hole } from "../../assembly/abi/transcoder.js";
import { type FrameShape, packShape } from "../wasm/lane.js";
import type { UpstreamRecord } from "./records.js";
import { bodyStage, upstreamSettings } from "./sources.js";

export interface ProseShape {
  /** What the text in such a frame is. */
  readonly type: "text" | "reasoning";
  readonly packed: Uint8Array;
}

/** The fields that may hold the model's output, where they are not empty. */
const TEXT_FIELDS = ["text", "content", "response", "reasoning_content", "reasoning", "thinking"];
/** Fields that change between frames or replies. The general reader must not read them in an ordinary frame. */
const CHANGING_FIELDS = ["id", "created", "created_at", "tokens", "token_ids", "tokens_predicted", "obfuscation", "p"];

/** One of those fields, with a string, a whole number or a list of them. In valid JSON it cannot match inside a string. */
const FIELD = new RegExp(
  String.raw`[{,] *"(${[...TEXT_FIELDS, ...CHANGING_FIELDS].join("|")})" *: *("(?:[^"\\]|\\.)*"|\d+(?=[ ,}])|\[[\d,]*\])`,
  "g",
);

/** Replies from one server share their shape, which is then judged once. `undefined`: it was refused. */
const judged = new Map<string, ProseShape | undefined>();
const MOST_JUDGED = 64;

/** The shape of a frame, with its line breaks, if it is an ordinary one. */
export function learnShape(frame: string): ProseShape | undefined {
  const shape = withHoles(frame);
  if (shape.filter((part) => part === Hole.Text).length !== 1) return undefined;
  // A frame has no zero in it.
  const key = shape.join("\0");
  if (!judged.has(key)) {
    if (judged.size >= MOST_JUDGED) judged.clear();
    judged.set(key, judge(shape));
  }
  return judged.get(key);
}

function withHoles(frame: string): FrameShape {
  const shape: (string | Hole)[] = [];
  let runStart = 0;
  FIELD.lastIndex = 0;
  for (let match = FIELD.exec(frame); match; match = FIELD.exec(frame)) {
    const value = match[2] as string;
    const hole = holeFor(match[1] as string, value);
    if (hole === Hole.None) continue;
    // Quotes and brackets belong to the runs on either side.
    const edge = hole === Hole.Integer ? 0 : 1;
    shape.push(frame.slice(runStart, FIELD.lastIndex - value.length + edge), hole);
    runStart = FIELD.lastIndex - edge;
  }
  shape.push(frame.slice(runStart));
  return shape;
}

function holeFor(field: string, value: string): Hole {
  const isString = value.startsWith('"');
  if (TEXT_FIELDS.includes(field)) return isString && value !== '""' ? Hole.Text : Hole.None;
  return isString ? Hole.Word : value.startsWith("[") ? Hole.Integers : Hole.Integer;
}

function judge(shape: FrameShape): ProseShape | undefined {
  const [record, ...others] = readWith(shape, "x") ?? [];
  if (record?.type !== "text" && record?.type !== "reasoning") return undefined;
  if (record.text !== "x" || others.length > 0 || readWith(shape, "")?.length !== 0) return undefined;
  const packed = packShape(shape);
  return packed && { type: record.type, packed };
}

/** The records of a frame of this shape and text, unless it is refused or leaves the reader something to remember. */
function readWith(shape: FrameShape, text: string): UpstreamRecord[] | undefined {
  const fill = (part: string | Hole) =>
    typeof part === "string" ? part : part === Hole.Text ? text : part === Hole.Integer ? "0" : "";
  const stage = bodyStage(upstreamSettings({}));
  const records: UpstreamRecord[] = [];
  try {
    stage.push(shape.map(fill).join(""), records);
  } catch {
    return undefined;
  }
  return stage.isPlain() ? records : undefined;
}
