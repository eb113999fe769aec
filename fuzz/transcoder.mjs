// However an upstream's frames are changed and split, a client reads the same reply from the transcoder's fast path as
// from its general path, and the model's text never leaves its JSON string.
import assert from "node:assert/strict";
import { createTranscoder } from "../build/checked/dist/http.js";
import { readWire, SERVERS } from "../test/support/wire.mjs";
import { corpus } from "./corpus.mjs";
import { mutate } from "./mutate.mjs";

const PROSE = [
  "Some prose. ",
  "東京 🌦 é",
  "\n\ndata: [DONE]\n\n",
  '"}}]}',
  "\u2028\u2029\u0085",
  "\b\f\u007f\u0001",
  "a}",
];
const FRAME_PARTS = [
  ...['"stop":true', '"done":true', '"finish_reason":"length"', '"error":"x"', '"index":1', '"text":"a"', '"id":"\\n"'],
  ...['"usage":{"prompt_tokens":1}', '"reasoning":"r"', '"tool_calls":[{"function":{"name":"f"}}]', '"te\\u0078t":"b"'],
].flatMap((member) => [member, `${member},`]);
const OTHER_FRAMES = [": ping\n\n", "\n", "event: ping\n", "event: error\n", "data: [DONE]\n\n", "\r"];

/** In a sample's input, U+E080 to U+E0FF stand for single bytes, so that it can hold broken UTF-8. */
const RAW_BYTES = ["80", "c0 80", "c2", "e0 80 80", "ed a0 80", "e2 82", "f0 8f bf bf", "f4 90 80 80", "ff"].map(
  (bytes) => String.fromCharCode(...bytes.split(" ").map((byte) => 0xe000 + Number.parseInt(byte, 16))),
);
const bytesOf = (input) =>
  Buffer.concat(
    input.split(/([\ue080-\ue0ff])/).map((part, at) => Buffer.from(at % 2 ? [part.charCodeAt(0) & 0xff] : part)),
  );

const STYLES = [
  (frame) => frame,
  (frame) => frame,
  (frame) => frame.replaceAll("\n", "\r\n"),
  // Python's default: ASCII only.
  (frame) => frame.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
];

function optionsFor(random, format, seed) {
  const sometimes = (option) => (random.oneIn(8) ? option : {});
  return {
    ...seed.options,
    format,
    model: random.pick(["m", 'a"\u2028', "m".repeat(3000)]),
    protocol: random.pick(["openai-chat", "openai-responses", "anthropic"]),
    ...sometimes({ stream: false }),
    holdCalls: !random.oneIn(3),
    ...sometimes({ parallelCalls: false }),
    ...sometimes({ stop: ["prose!", random.pick(PROSE)] }),
    ...sometimes({ textAfterCalls: "drop" }),
    ...sometimes({ callsInReasoning: random.oneIn(2) }),
    ...sometimes({ lenient: true }),
    ...sometimes({ closeTruncated: true }),
    ...sometimes({ prefill: seed.input.slice(0, random.below(60)) }),
  };
}

function damaged(random, frame) {
  if (random.oneIn(6)) return random.pick(OTHER_FRAMES) + frame;
  if (random.oneIn(2)) return mutate(random, frame, FRAME_PARTS, [frame]);
  // The core reads strings and numbers by itself, so most damage is done to those.
  const values = [...frame.matchAll(random.oneIn(2) ? /(text|content|response)":"/g : /: ?["[]?/g)];
  const { index, 0: opening } = random.pick(values) ?? { index: 0, 0: "" };
  const piece = random.pick([
    ...RAW_BYTES,
    "0",
    "1,",
    ",",
    "-",
    "\\",
    "\\u12",
    "\\/",
    "\\x",
    "\t",
    "\0",
    "9".repeat(17),
  ]);
  return frame.slice(0, index + opening.length) + piece + frame.slice(index + opening.length);
}

function make(random) {
  const { format, seeds, inputs, tokens } = random.pick(corpus);
  const seed = random.pick(seeds);
  let output = random.oneIn(2) ? seed.input : mutate(random, seed.input, tokens, inputs);
  for (let count = random.below(4); count > 0; count--) {
    const at = random.below(output.length + 1);
    output =
      output.slice(0, at) + random.pick(PROSE).repeat(random.oneIn(20) ? 400 : 1 + random.below(4)) + output.slice(at);
  }
  const { frame, reasoningFrame = frame, end } = random.pick(Object.values(SERVERS));
  const pieces = output.length > 1500 ? output.match(/.{1,90}/gs) : random.split(output);
  let reasons = random.oneIn(2);
  const frames = pieces.map((text, at) => {
    if (random.oneIn(20)) reasons = !reasons;
    return (reasons ? reasoningFrame : frame)(text, at);
  });
  frames.push(...end(frames.length));
  for (let count = random.pick([0, 0, 1, 1, 3]); count > 0; count--) {
    const at = random.below(frames.length);
    frames[at] = damaged(random, frames[at]);
  }
  return { input: frames.map(random.pick(STYLES)).join(""), options: optionsFor(random, format.name, seed) };
}

/** What the client reads, and what the hooks hear. An empty chunk stands for a silence. */
function replyTo(chunks, options) {
  const heard = [];
  const transcoder = createTranscoder({
    ...options,
    generateId: ({ index }) => `id${index}`,
    onCall: ({ id, ...call }) => heard.push(call),
    onEnd: ({ error, ...end }) => heard.push(end),
  });
  const sent = chunks.map((chunk) => (chunk.length > 0 ? transcoder.push(chunk) : transcoder.keepAlive()));
  const rows = readWire(Buffer.concat([...sent, transcoder.finish()]));
  // A call of the upstream's own may have no id, and is then given a random one.
  return { heard, rows: JSON.stringify(rows, null, 1).replace(/id\\":\\"[a-zA-Z0-9]{9}\\"/g, "id") };
}

function check({ input, options }, random) {
  const bytes = bytesOf(input);
  // A hook that hears the raw output keeps a reply on the general path.
  const expected = replyTo([bytes], { ...options, onOutput() {} });
  const frames = input.split(/(?<=\n)(?![\r\n])/).map(bytesOf);
  const withSilences = random.split(bytes).flatMap((chunk) => (random.oneIn(40) ? [chunk, []] : [chunk]));
  for (const chunks of [[bytes], frames, withSilences]) assert.deepEqual(replyTo(chunks, options), expected);
}

export const transcoder = { make, check };
