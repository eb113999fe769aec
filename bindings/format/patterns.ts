/** Reading the parts of a format that may be written in several ways. */
import type { Marker, Pattern } from "./types.js";

export const PLACEHOLDER = /\{(name|bare-name|id|key|type|skip)(?:=([^{}\s]+))?\}/;

/** The placeholders of a written form. */
export const WRITTEN_PLACEHOLDER = /\{(name|arguments|id|index|number|key|value|type)\}/;

export const spellings = (marker: Marker | undefined): readonly string[] =>
  marker === undefined ? [] : typeof marker === "string" ? [marker] : marker.oneOf;

export const listOf = <T>(value: T | readonly T[] | undefined): readonly T[] =>
  value === undefined ? [] : Array.isArray(value) ? value : [value as T];

/** Every string in a pattern. */
export const stringsOf = (pattern: Pattern): string[] =>
  typeof pattern === "string" ? [pattern] : Object.values<Pattern>(pattern).flatMap(stringsOf);
