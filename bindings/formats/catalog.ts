/** The built-in formats as JSON text, so that a program which imports them all pays only for those that it uses. */
import type { Format } from "../format/types.js";
import * as formats from "./index.js";

export interface CatalogEntry {
  /** Its name, then its aliases. */
  readonly names: readonly string[];
  readonly json: string;
  /** The object that callers get. In the built package it is parsed on first use. */
  format?: Format;
}

export const catalog: readonly CatalogEntry[] = Object.values<Format>(formats).map((format) => ({
  names: [format.name ?? "", ...(format.aliases ?? [])],
  json: JSON.stringify(format, (key, value: unknown) => (key === "writes" ? undefined : value)),
  format,
}));
