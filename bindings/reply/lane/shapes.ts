/**
 * Learns the shape of an upstream's ordinary frame. Nearly every frame of a stream equals the one before, but for its
 * text and a few counters, so the core can read the rest without parsing JSON:
 *
 *     data: {"content":"Hi","tokens":[13048],"stop":false,"tokens_predicted":7}
 *     data: {"content":"‹Text›","tokens":[‹Integers›],"stop":false,"tokens_predicted":‹Integer›}
 *
 * The general reader stays the judge: a shape is used only if that reader finds the text, and nothing else, in it.
 */
import { Hole } from "../../../assembly/abi/transcoder.js";
import { type FrameShape, packShape } from "../../parser/wasm/lane.js";
import { bodyStage } from "../upstream/body.js";
import { upstreamSettings } from "../upstream/options.js";
import type { UpstreamRecord } from "../upstream/records.js";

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

/** The shape that was learnt last, by the first character of its frame, which tells SSE from NDJSON. */
const latest = new Map<string, ProseShape>();

/** The shape that a reply's frames most likely have. A wrong guess matches none of them, and so does no harm. */
export const guessShape = (frame: string): ProseShape | undefined => latest.get(frame.charAt(0));

/** The shape of a frame, with its line breaks, if it is an ordinary one. */
export function learnShape(frame: string): ProseShape | undefined {
  const values = valuesIn(frame);
  if (values.filter(({ hole }) => hole === Hole.Text).length !== 1) return undefined;
  const shape = judgedOnce(withHoles(frame, values));
  if (shape) latest.set(frame.charAt(0), shape);
  return shape;
}

/** A value in a frame that another frame may differ in, without its quotes or brackets. */
interface Value {
  readonly start: number;
  readonly end: number;
  readonly hole: Hole;
}

function valuesIn(frame: string): Value[] {
  const values: Value[] = [];
  FIELD.lastIndex = 0;
  for (let match = FIELD.exec(frame); match; match = FIELD.exec(frame)) {
    const [field, value] = [match[1] as string, match[2] as string];
    const hole = holeFor(field, value);
    const edge = hole === Hole.Integer ? 0 : 1;
    if (hole !== Hole.None)
      values.push({ start: FIELD.lastIndex - value.length + edge, end: FIELD.lastIndex - edge, hole });
  }
  return values;
}

function withHoles(frame: string, values: readonly Value[]): FrameShape {
  const shape: (string | Hole)[] = [];
  let runStart = 0;
  for (const { start, end, hole } of values) {
    shape.push(frame.slice(runStart, start), hole);
    runStart = end;
  }
  shape.push(frame.slice(runStart));
  return shape;
}

function holeFor(field: string, value: string): Hole {
  const isString = value.startsWith('"');
  if (TEXT_FIELDS.includes(field)) return isString && value !== '""' ? Hole.Text : Hole.None;
  return isString ? Hole.Word : value.startsWith("[") ? Hole.Integers : Hole.Integer;
}

function judgedOnce(shape: FrameShape): ProseShape | undefined {
  // A frame has no zero in it.
  const key = shape.join("\0");
  if (!judged.has(key)) {
    if (judged.size >= MOST_JUDGED) judged.clear();
    const [type, packed] = [judge(shape), packShape(shape)];
    judged.set(key, type && packed && { type, packed });
  }
  return judged.get(key);
}

/** What the general reader takes the text hole for, if it finds nothing else in a frame of this shape. */
function judge(shape: FrameShape): ProseShape["type"] | undefined {
  const [record, ...others] = readWith(shape, "x") ?? [];
  if (record?.type !== "text" && record?.type !== "reasoning") return undefined;
  return record.text === "x" && others.length === 0 && readWith(shape, "")?.length === 0 ? record.type : undefined;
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
