/** Shorthand for what a test expects of a parse, or of a misuse. */
import { isDeepStrictEqual } from "node:util";
import { ToolsiftError } from "toolsift";
import { expect } from "vitest";
import { bytesOf, pieces, segmentsOf } from "./events.ts";

export const text = (content) => ({ type: "text", text: content });
export const reasoning = (content) => ({ type: "reasoning", text: content });
export const complete = (name, json) => ({ type: "tool-call", name, arguments: json, status: "complete" });

/** The segments of `input`, which must be the same whole and in pieces, as strings and as bytes. */
export function inAnyChunking(input, options, reason?) {
  const whole = segmentsOf([input], options, reason);
  for (const form of [input, bytesOf(input)]) {
    for (const size of [1, 7, 1000]) {
      const streamed = segmentsOf(pieces(form, size), options, reason);
      if (!isDeepStrictEqual(streamed, whole)) expect(streamed, `in pieces of ${size}`).toEqual(whole);
    }
  }
  return whole;
}

export function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error("Nothing was thrown.");
}

export function expectError(action, code, message = "") {
  const error = thrownBy(action);
  expect(error).toBeInstanceOf(ToolsiftError);
  expect([error.code, error.message]).toEqual([code, expect.stringContaining(message)]);
}
