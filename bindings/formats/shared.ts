/** Pieces that unrelated families have in common. Every sample holds the same turn, so that they compress well. */

import type { Call, Marker, Pattern, Section, Tags } from "../format/types.js";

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
  return { open, calls: [call], separator: ",", close };
}
