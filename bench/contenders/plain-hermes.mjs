// An incremental hermes parser in plain JavaScript, written for speed, to show what WASM buys and what it costs.
// Like toolsift it is linear, takes any chunking, checks the JSON, looks the tool up, draws random ids, keeps text
// well formed, and returns the same events. It does less: one format, strings only, no repairs, options, schemas or
// limits, the name before the arguments, and it throws on a faulty call.
import { randomId } from "./random-id.mjs";

// Plain literals, which a bundler inlines.
const TEXT = 0;
const REASONING = 1;
const CALL = 2;

const VALUE = 0;
const FIRST_VALUE = 1;
const KEY = 2;
const FIRST_KEY = 3;
const COLON = 4;
const AFTER_VALUE = 5;
const STRING = 6;
const ESCAPE = 7;
const HEX = 8;
const SCALAR = 9;

const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON_SIGN = 0x3a;
const LESS_THAN = 0x3c;
const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_BRACKET = 0x5d;
const LETTER_U = 0x75;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

const [ESCAPES, HEX_DIGITS, BLANKS] = ['"\\/bfnrt', "0123456789abcdefABCDEF", " \t\r\n"].map(tableOf);
const SCALAR_CHARACTERS = tableOf("0123456789+-.Etruefalsn");
const SCALAR_SYNTAX = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;
/** The bound on escapes keeps the regular expression's own stack small. */
const STRING_RUN = /[ !#-[\]-\uffff]*(?:\\["\\/bfnrt][ !#-[\]-\uffff]*){0,512}/y;
/** From about this length, the engine's own searches beat a loop. */
const LONG = 24;

const SEGMENT_MARKERS = ["<tool_call>", "</tool_call>", "<think>", "</think>", "<|im_end|>"];
const TEXT_MARKERS = ["<tool_call>", "<|im_end|>"];
const REASONING_MARKERS = ["</think>", "<tool_call>", "<|im_end|>"];

function isWellFormed(chunk) {
  if (chunk.length > LONG) return chunk.isWellFormed();
  for (let at = 0; at < chunk.length; at++) if ((chunk.charCodeAt(at) & 0xf800) === 0xd800) return chunk.isWellFormed();
  return true;
}

function tableOf(text) {
  const table = new Uint8Array(0x10000);
  for (const character of text) table[character.charCodeAt(0)] = 1;
  return table;
}

function findLessThan(chunk, from) {
  if (chunk.length - from > LONG) return chunk.indexOf("<", from);
  for (let at = from; at < chunk.length; at++) if (chunk.charCodeAt(at) === LESS_THAN) return at;
  return -1;
}

/** Skips what is plain in a JSON string, and whole short escapes. */
function skipStringRun(chunk, from) {
  if (chunk.length - from > LONG) {
    STRING_RUN.lastIndex = from;
    STRING_RUN.test(chunk);
    return STRING_RUN.lastIndex;
  }
  let at = from;
  for (; at < chunk.length; at++) {
    const code = chunk.charCodeAt(at);
    if (code === QUOTE || code < SPACE) break;
    if (code !== BACKSLASH) continue;
    if (at + 1 === chunk.length || ESCAPES[chunk.charCodeAt(at + 1)] === 0) break;
    at++;
  }
  return at;
}

export class PlainHermes {
  mode = TEXT;
  /** Whether text is under way and nothing is held, so that a chunk with no `<` passes through. */
  flowing = false;
  atSegmentStart = true;
  afterReasoningMarker = false;
  blank = "";
  halfMarker = "";
  halfCharacter = "";

  state = VALUE;
  closers = [];
  inKey = false;
  inArguments = false;
  hexLeft = 0;
  /** The scalar, or the string of the call's own object, that is being read. */
  token = "";
  key = "";
  index = -1;
  id = "";
  name = "";
  arguments = "";

  constructor(tools) {
    this.tools = tools;
  }

  push(given) {
    const chunk = this.halfCharacter === "" && isWellFormed(given) ? given : this.mended(given);
    if (chunk === "") return [];
    if (this.flowing) {
      if (findLessThan(chunk, 0) < 0) return [{ type: this.mode === TEXT ? "text" : "reasoning", text: chunk }];
    } else if (this.inArguments && this.state === STRING) {
      const at = skipStringRun(chunk, 0);
      if (at < chunk.length) return this.read(chunk, at);
      this.arguments += chunk;
      return [{ type: "tool-call-delta", index: this.index, delta: chunk }];
    }
    return this.read(chunk, 0);
  }

  finish() {
    if (this.mode === CALL) throw new SyntaxError("The output ends inside a call.");
    const events = [];
    this.emitText(this.halfMarker + this.halfCharacter.toWellFormed(), events);
    return events;
  }

  /** Holds the first half of a surrogate pair for the next chunk, and replaces a half that stands alone. */
  mended(chunk) {
    const text = this.halfCharacter + chunk;
    this.halfCharacter = /[\ud800-\udbff]$/.test(text) ? text.slice(-1) : "";
    return text.slice(0, text.length - this.halfCharacter.length).toWellFormed();
  }

  /** The first `checked` characters are known to be inside an argument's string. */
  read(chunk, checked) {
    const events = [];
    const input = this.halfMarker + chunk;
    this.halfMarker = "";
    let at = checked > 0 ? this.readCall(input, 0, checked, events) : 0;
    while (at < input.length)
      at = this.mode === CALL ? this.readCall(input, at, at, events) : this.readText(input, at, events);
    this.flowing = this.mode !== CALL && !this.atSegmentStart && this.halfMarker === "";
    return events;
  }

  readText(input, from, events) {
    let start = from;
    if (this.atSegmentStart) {
      while (start < input.length && BLANKS[input.charCodeAt(start)] === 1) start++;
      this.blank += input.slice(from, start);
    }
    for (let at = findLessThan(input, start); at >= 0; at = findLessThan(input, at + 1)) {
      const inText = this.atSegmentStart && at === start ? SEGMENT_MARKERS : TEXT_MARKERS;
      for (const marker of this.mode === REASONING ? REASONING_MARKERS : inText) {
        let matched = 1;
        const most = Math.min(marker.length, input.length - at);
        while (matched < most && input.charCodeAt(at + matched) === marker.charCodeAt(matched)) matched++;
        if (matched < most) continue;
        this.emitText(input.slice(start, at), events);
        if (matched === marker.length) this.passMarker(marker);
        else this.halfMarker = input.slice(at);
        return at + matched;
      }
    }
    this.emitText(input.slice(start), events);
    return input.length;
  }

  emitText(text, events) {
    if (text === "") return;
    const blank = this.afterReasoningMarker ? this.blank.replace(/^[\r\n]+/, "") : this.blank;
    events.push({ type: this.mode === TEXT ? "text" : "reasoning", text: blank + text });
    this.blank = "";
    this.atSegmentStart = this.afterReasoningMarker = false;
  }

  passMarker(marker) {
    this.mode = marker === "<tool_call>" ? CALL : marker === "<think>" ? REASONING : TEXT;
    this.afterReasoningMarker = marker === "<think>" || marker === "</think>";
    this.atSegmentStart = true;
    this.blank = "";
    this.state = VALUE;
  }

  /** Reads the call's object from `resume`. Whatever is being kept, a token or the arguments, began by `from`. */
  readCall(input, from, resume, events) {
    const { closers } = this;
    let { state } = this;
    let tokenFrom = from;
    let deltaFrom = from;
    for (let at = resume; at < input.length; at++) {
      if (state === STRING) {
        at = skipStringRun(input, at);
        if (at === input.length) break;
      }
      const code = input.charCodeAt(at);
      if (state === STRING) {
        if (code === BACKSLASH) state = ESCAPE;
        else if (code !== QUOTE) fail(input, at);
        else {
          state = this.inKey ? COLON : AFTER_VALUE;
          if (closers.length === 1) this.endOwnString(this.token + input.slice(tokenFrom, at), events);
        }
      } else if (state === ESCAPE) {
        if (code !== LETTER_U && ESCAPES[code] === 0) fail(input, at);
        state = code === LETTER_U ? HEX : STRING;
        this.hexLeft = 4;
      } else if (state === HEX) {
        if (HEX_DIGITS[code] === 0) fail(input, at);
        if (--this.hexLeft === 0) state = STRING;
      } else if (state === SCALAR) {
        if (SCALAR_CHARACTERS[code] === 1) continue;
        if (!SCALAR_SYNTAX.test(this.token + input.slice(tokenFrom, at))) fail(input, at);
        state = AFTER_VALUE;
        at--;
      } else if (BLANKS[code] === 1) {
        // Whitespace between tokens leaves the state as it is.
      } else if (state === COLON) {
        if (code !== COLON_SIGN) fail(input, at);
        state = VALUE;
      } else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) {
        if (state === VALUE || state === KEY || closers.pop() !== code) fail(input, at);
        state = AFTER_VALUE;
        if (closers.length === 0) {
          this.endCall(events);
          return at + 1;
        }
        if (closers.length === 1 && this.inArguments) {
          this.emitDelta(input.slice(deltaFrom, at + 1), events);
          this.inArguments = false;
        }
      } else if (state === AFTER_VALUE) {
        if (code !== COMMA) fail(input, at);
        state = closers[closers.length - 1] === CLOSE_BRACE ? KEY : VALUE;
      } else if (code === QUOTE) {
        this.inKey = state === KEY || state === FIRST_KEY;
        state = STRING;
        this.token = "";
        tokenFrom = at + 1;
      } else if (state === KEY || state === FIRST_KEY) fail(input, at);
      else if (code === OPEN_BRACE || code === OPEN_BRACKET) {
        if (closers.length === 1 && this.key === "arguments") {
          if (this.name === "") fail(input, at);
          this.inArguments = true;
          deltaFrom = at;
        }
        closers.push(code === OPEN_BRACE ? CLOSE_BRACE : CLOSE_BRACKET);
        state = code === OPEN_BRACE ? FIRST_KEY : FIRST_VALUE;
      } else {
        state = SCALAR;
        this.token = "";
        tokenFrom = at;
      }
    }
    if (state === SCALAR || (state >= STRING && closers.length === 1)) this.token += input.slice(tokenFrom);
    if (this.inArguments) this.emitDelta(input.slice(deltaFrom), events);
    this.state = state;
    return input.length;
  }

  endOwnString(written, events) {
    const text = written.includes("\\") ? JSON.parse(`"${written}"`) : written;
    if (this.inKey) this.key = text;
    else if (this.key === "name") {
      this.name = text;
      if (!this.tools.some((tool) => (tool.function ?? tool).name === text))
        throw new Error(`No tool is named ${text}.`);
      this.id = randomId("call_");
      events.push({ type: "tool-call-start", index: ++this.index, id: this.id, name: text });
    }
  }

  emitDelta(delta, events) {
    this.arguments += delta;
    events.push({ type: "tool-call-delta", index: this.index, delta });
  }

  endCall(events) {
    const { index, id, name, arguments: text } = this;
    events.push({ type: "tool-call-end", index, id, name, arguments: text, status: "complete", repaired: false });
    this.name = this.arguments = "";
    this.mode = TEXT;
  }
}

function fail(input, at) {
  throw new SyntaxError(`A call cannot go on with ${JSON.stringify(input.slice(at, at + 20))}.`);
}
