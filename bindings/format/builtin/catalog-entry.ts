/** A built-in format in the form that the package keeps it in. */
import type { Format } from "../types.js";

export interface CatalogEntry {
  /** Its name, then its aliases. */
  readonly names: readonly string[];
  /** The rest of it. */
  readonly json: string;
  /** The object that callers get. In the built package it is parsed on first use. */
  format?: Format;
}

/** A new object, which no caller can have changed. */
export const copyOf = ({ names: [name, ...aliases], json }: CatalogEntry): Format => ({
  name,
  ...(aliases.length > 0 && { aliases }),
  ...JSON.parse(json),
});

/** The same object every time. */
export const formatIn = (entry: CatalogEntry): Format => (entry.format ??= copyOf(entry));
