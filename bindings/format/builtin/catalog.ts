/** The built-in formats as JSON text, so that a program which imports them all pays only for those that it uses. */
import type { Format } from "../types.js";
import type { CatalogEntry } from "./catalog-entry.js";
import * as formats from "./index.js";

export const catalog: readonly CatalogEntry[] = Object.values<Format>(formats).map((format) => {
  const { name = "", aliases, writes: _, ...rest } = format;
  const json = JSON.stringify(aliases?.length === 0 ? { aliases, ...rest } : rest);
  return { names: [name, ...(aliases ?? [])], json, format };
});
