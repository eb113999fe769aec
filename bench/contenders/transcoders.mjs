// Other ways from an upstream's bytes to a client's, each with a transcoder's `push` and `finish`.
import { createParser } from "toolsift";
import { createAnthropicEncoder, createChatEncoder, createResponsesEncoder } from "toolsift/encoders";
import { PlainHermes } from "./plain-hermes.mjs";
import { randomId } from "./random-id.mjs";

const ENCODERS = {
  "openai-chat": createChatEncoder,
  "openai-responses": createResponsesEncoder,
  anthropic: createAnthropicEncoder,
};
const utf8 = new TextEncoder();
const decoder = new TextDecoder();

/** The text in a line of SSE or NDJSON. */
function textIn(line) {
  const start = line.indexOf("{");
  if (start < 0) return "";
  const frame = JSON.parse(line.slice(start));
  return frame.choices?.[0]?.text ?? frame.content ?? frame.response ?? "";
}

/** Our own parser and encoder, wired up as anyone would: decode, `JSON.parse`, `push`, an encoder, and encode, each once a read where it can be. */
export function byHand({ protocol, model, stream, ...options }) {
  const parser = createParser(options);
  const encoder = ENCODERS[protocol]({ model, stream });
  const decoder = new TextDecoder();
  let rest = "";
  return {
    push(bytes) {
      const lines = (rest + decoder.decode(bytes, { stream: true })).split("\n");
      rest = lines.pop();
      let text = "";
      for (const line of lines) text += textIn(line);
      return utf8.encode(encoder.push(parser.push(text)));
    },
    finish: () => utf8.encode(encoder.push(parser.finish("stop")) + encoder.finish({ reason: "stop" })),
  };
}

const [LINE_FEED, QUOTE, LESS_THAN, BACKSLASH, LETTER_N, LETTER_T] = [...'\n"<\\nt'].map((each) => each.charCodeAt(0));
/** The text, and the values that change between frames. */
const HOLES =
  /(?<="(?:text|content|response)":")(?:[^"\\]|\\.)*|(?<="created_at":")[^"]*|(?<="tokens(?:":\[|_predicted":))\d+/g;
const SLAB_BYTES = 65_536;

const input = new Uint8Array(1 << 16);
const inputView = new DataView(input.buffer);
/** The escaped text of one read's frames. */
const escaped = new Uint8Array(1 << 16);

/** Eight bytes of ASCII are equal just when they are equal as a double, and JavaScript has no wider comparison. */
function runOf(text, isText) {
  const bytes = utf8.encode(text);
  const view = new DataView(bytes.buffer);
  const doubles = Float64Array.from({ length: bytes.length >> 3 }, (_, at) => view.getFloat64(at * 8, true));
  return { bytes, doubles, isText };
}

/**
 * The quickest transcoder that we could write in JavaScript, with the core's own tricks: it learns the frames' fixed
 * runs and compares bytes, copies plain prose without making a string of it, holds calls, and writes into a shared
 * buffer. It does
 * less than toolsift: `hermes` to Chat only, whole frames only, no usage or finish reason, and no check of UTF-8.
 */
export class PlainTranscoder {
  runs = undefined;
  escapedLength = 0;
  /** The read's text holds something that the parser must see. */
  needsParser = false;
  slab = new Uint8Array(SLAB_BYTES);
  buffer = this.slab.buffer;
  start = 0;
  end = 0;

  constructor({ model, tools }) {
    this.parser = new PlainHermes(tools);
    const envelope = { id: randomId("chatcmpl-"), object: "chat.completion.chunk", created: 1798185600, model };
    this.head = `data: ${JSON.stringify(envelope).slice(0, -1)},"choices":[{"index":0,"delta":`;
    const tail = ',"finish_reason":null}]}\n\n';
    const frameOf = (before, after) => [utf8.encode(this.head + before), utf8.encode(after + tail)];
    this.prose = [frameOf('{"content":"', '"}'), frameOf('{"reasoning_content":"', '"}')];
    this.writeChunk({ role: "assistant" }, null);
  }

  push(bytes) {
    input.set(bytes);
    input[bytes.length] = QUOTE;
    for (let at = 0; at < bytes.length; ) {
      const next = this.runs ? this.match(at) : -1;
      at = next < 0 ? this.learn(bytes, at) : next;
    }
    if (this.needsParser || !this.parser.flowing) this.write(this.parser.push(this.unescaped()));
    else if (this.escapedLength > 0) this.writeFrame(this.prose[this.parser.mode], this.escapedLength);
    this.escapedLength = 0;
    this.needsParser = false;
    return this.take();
  }

  finish() {
    this.write(this.parser.finish());
    this.writeChunk({}, "stop");
    return this.take();
  }

  /** Returns where the frame ends, or -1. */
  match(start) {
    const { runs } = this;
    let at = start;
    let length = this.escapedLength;
    for (let index = 0; ; index++) {
      const { bytes, doubles, isText } = runs[index];
      for (let word = 0; word < doubles.length; word++)
        if (inputView.getFloat64(at + word * 8, true) !== doubles[word]) return -1;
      for (let byte = doubles.length * 8; byte < bytes.length; byte++) if (input[at + byte] !== bytes[byte]) return -1;
      at += bytes.length;
      if (index + 1 === runs.length) break;
      if (!isText) {
        for (const end = runs[index + 1].bytes[0]; input[at] !== end && input[at] !== QUOTE; ) at++;
        continue;
      }
      for (let byte = input[at]; byte !== QUOTE; byte = input[++at]) {
        escaped[length++] = byte;
        if (byte === LESS_THAN) this.needsParser = true;
        if (byte !== BACKSLASH) continue;
        const letter = input[++at];
        escaped[length++] = letter;
        if (letter !== LETTER_N && letter !== QUOTE) this.needsParser = true;
      }
    }
    this.escapedLength = length;
    return at;
  }

  /** Reads a frame that does not match as JSON, and takes its runs for those of the next. */
  learn(bytes, start) {
    let end = bytes.indexOf(LINE_FEED, start) + 1;
    if (bytes[end] === LINE_FEED) end++;
    const frame = decoder.decode(bytes.subarray(start, end));
    const text = textIn(frame);
    if (text === "") return end;
    const runs = frame.split(HOLES);
    this.runs = runs.map((run) => runOf(run, /(text|content|response)":"$/.test(run)));
    this.needsParser = true;
    this.escapedLength += utf8.encodeInto(
      JSON.stringify(text).slice(1, -1),
      escaped.subarray(this.escapedLength),
    ).written;
    return end;
  }

  unescaped() {
    const length = this.escapedLength;
    let text = "";
    for (let at = 0; at < length; at++) {
      let byte = escaped[at];
      const isEscape = byte === BACKSLASH;
      if (isEscape) byte = escaped[++at];
      if (isEscape && (byte === LETTER_N || byte === LETTER_T)) byte = byte === LETTER_N ? LINE_FEED : 9;
      else if (length > 24 || byte > 0x7f || (isEscape && byte !== QUOTE && byte !== BACKSLASH))
        return JSON.parse(`"${decoder.decode(escaped.subarray(0, length))}"`);
      text += String.fromCharCode(byte);
    }
    return text;
  }

  write(events) {
    for (const event of events) {
      if (event.type === "tool-call-end") {
        const call = { index: 0, id: event.id, type: "function", function: { name: event.name, arguments: "" } };
        this.writeChunk({ tool_calls: [call] }, null);
        this.writeChunk({ tool_calls: [{ index: 0, function: { arguments: event.arguments } }] }, null);
      } else if (event.text) this.writeFrame(this.prose[event.type === "text" ? 0 : 1], putEscaped(event.text));
    }
  }

  writeFrame([head, tail], length) {
    const slab = this.reserve(head.length + length + tail.length);
    let at = this.end;
    slab.set(head, at);
    at += head.length;
    for (let byte = 0; byte < length; byte++) slab[at++] = escaped[byte];
    slab.set(tail, at);
    this.end = at + tail.length;
  }

  writeChunk(delta, reason) {
    const text = `${this.head}${JSON.stringify(delta)},"finish_reason":${JSON.stringify(reason)}}]}\n\n`;
    const slab = this.reserve(text.length * 3);
    this.end += utf8.encodeInto(text, slab.subarray(this.end)).written;
  }

  reserve(bytes) {
    if (this.end + bytes <= this.slab.length) return this.slab;
    const waiting = this.slab.subarray(this.start, this.end);
    this.slab = new Uint8Array(Math.max(SLAB_BYTES, waiting.length + bytes));
    this.slab.set(waiting);
    this.buffer = this.slab.buffer;
    this.start = 0;
    this.end = waiting.length;
    return this.slab;
  }

  take() {
    const { start, end } = this;
    this.start = end;
    return new Uint8Array(this.buffer, start, end - start);
  }
}

/** Puts text in `escaped`, and returns its length there. */
function putEscaped(text) {
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit > 0x7f || (unit < 0x20 && unit !== LINE_FEED))
      return utf8.encodeInto(JSON.stringify(text).slice(1, -1), escaped).written;
    if (unit === QUOTE || unit === BACKSLASH || unit === LINE_FEED) escaped[length++] = BACKSLASH;
    escaped[length++] = unit === LINE_FEED ? LETTER_N : unit;
  }
  return length;
}
