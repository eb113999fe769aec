/**
 * Cuts a body into JSON frames. Its first character tells SSE from JSON, and its first line tells NDJSON from one
 * indented body, because servers and proxies often give the wrong content type, or none.
 */
import { createParser as createSseParser } from "eventsource-parser";
import { isObject, tryParse } from "../../shared/json.js";
import { reportedError } from "./faults.js";
import { UpstreamError, unreadableError } from "./records.js";

export interface FrameListener {
  frame(value: unknown): void;
  /** The `[DONE]` of an SSE stream. */
  done(): void;
}

export interface Framing {
  push(text: string): void;
  /** Whether the text just pushed was one whole frame on one line, after which more like it may go unseen. */
  endedFrame(text: string): boolean;
  /** Returns whether the body was a single JSON value. */
  end(): boolean;
}

export function createFraming(listener: FrameListener, maxLength: number): Framing {
  let framing: Framing | undefined;
  return {
    push(text) {
      if (framing) return framing.push(text);
      const start = text.trimStart();
      if (start === "") return;
      framing = (/^[[{]/.test(start) ? jsonFraming : sseFraming)(listener, maxLength);
      framing.push(start);
    },
    endedFrame: (text) => framing?.endedFrame(text) ?? false,
    end: () => framing?.end() ?? false,
  };
}

function sseFraming(listener: FrameListener, maxLength: number): Framing {
  const parser = createSseParser({
    // The parser counts a field's name as well, and only while its line is unfinished.
    maxBufferSize: maxLength + "data: \r".length,
    onEvent({ event, data }) {
      if (data.length > maxLength) throw tooLong(maxLength);
      if (event === "error") throw errorEvent(data);
      if (event === "ping") return;
      const value = data.startsWith("[DONE]") ? undefined : tryParse(data);
      if (value !== undefined) listener.frame(value);
      else if (data.trim() === "[DONE]") listener.done();
      else if (data.trim() !== "") throw broken(data);
    },
    onError({ type, field, value = "", line = "" }) {
      if (type === "max-buffer-size-exceeded") throw tooLong(maxLength);
      // llama.cpp reports errors in a field of its own.
      if (field === "error") throw errorEvent(value);
      // SSE says to skip unknown fields, but a line that is no field, or holds a frame, would be lost output.
      if (line.trim() !== "" && !/^[\w-]+:[^{]*$/.test(line)) throw broken(line);
    },
  });
  return {
    push: (text) => parser.feed(text),
    endedFrame: (text) => /^data: ?\{[^\r\n\0]*\r?\n\r?\n$/.test(text),
    end() {
      // Some servers leave out the last blank line.
      parser.feed("\n\n");
      return false;
    },
  };
}

function jsonFraming(listener: FrameListener, maxLength: number): Framing {
  let held = "";
  let frames = 0;
  let indented = false;

  function hold(text: string): void {
    held += text;
    if (held.length > maxLength) throw tooLong(maxLength);
  }

  function release(last: boolean): void {
    const value = tryParse(held);
    if (value !== undefined) {
      frames++;
      listener.frame(value);
    } else if (frames === 0 && !last) {
      indented = true;
      hold("\n");
      return;
    } else if (held.trim() !== "") throw broken(held);
    held = "";
  }

  return {
    push(text) {
      let start = 0;
      for (let end = text.indexOf("\n"); end >= 0 && !indented; end = text.indexOf("\n", start)) {
        hold(text.slice(start, end));
        start = end + 1;
        release(false);
      }
      hold(text.slice(start));
    },
    // `end` must see two frames to know that the body was not one.
    endedFrame: (text) => frames > 1 && /^\{[^\r\n\0]*(\r?\n){1,2}$/.test(text),
    end() {
      release(true);
      return frames === 1;
    },
  };
}

function errorEvent(data: string): UpstreamError {
  const value = tryParse(data);
  return reportedError(isObject(value) ? value : { error: data });
}

function broken(text: string): UpstreamError {
  return unreadableError("The upstream sent a broken frame.", text);
}

function tooLong(maxLength: number): UpstreamError {
  return new UpstreamError(`The upstream sent a line or body past maxFrameLength, ${maxLength} characters.`);
}
