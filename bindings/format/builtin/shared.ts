/** Pieces that unrelated families have in common. Every sample holds the same turn, so that they compress well. */

import type { Call, Marker, Pattern, Section, Tags } from "../types.js";
import type { CallLayout, WrittenForm } from "../written-form.js";

export const sampleArguments = '{"city": "Oslo"}';
export const sampleObject = `{"name": "get_weather", "arguments": ${sampleArguments}}`;
export const sampleThink = "<think>Check.</think>";

/** `<name>` … `</name>`. */
export const tags = (name: string) => ({ open: `<${name}>`, close: `</${name}>` }) satisfies Tags;

/** Most JSON formats take these even where their models do not reason, because fine-tunes of them do. */
export const think = [tags("think")];
export const thinkTokens = ["<think>", "</think>"];

/** `{"name": "f", "arguments": {…}}`. */
export const callObject = { body: { type: "call-object" } } satisfies Call;

/** `[call, call]`, after an opener and before a closer if there are any. */
export function list(call: Call, open?: Pattern, close?: Marker): Section {
  return { open: open ? [open, "["] : "[", calls: [call], separator: ",", close: close ? ["]", close] : "]" };
}

/** The same list from a model that left its brackets out. */
export function bracketless(call: Call, open: Pattern, close: Marker): Section {
  return { open, calls: [call], separator: ",", close, tolerated: true };
}

/** The written form of a format that is no run of messages. */
export const writes = (...calls: CallLayout[]): WrittenForm => ({ calls });

/** A call object as templates write it. */
export const writtenObject = (argumentsKey = "arguments") => `{"name": "{name}", "${argumentsKey}": {arguments}}`;

/** `[call, call]` on one line. */
export function writtenList(open: string, close = "", call = writtenObject()): CallLayout {
  return { open: `${open}[`, call, between: ", ", close: `]${close}` };
}

/** The same list with each call on a line of its own. */
export function writtenLines(open: string, close = "", call = writtenObject()): CallLayout {
  return { open: `${open}[\n    `, call, between: ",\n    ", close: `\n]${close}` };
}

/** What Jinja prints for a value that a template does not pass through `tojson`. */
export const allPython = ["booleans", "null", "lists", "objects"] as const;
