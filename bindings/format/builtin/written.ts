/**
 * The written forms of the built-in formats, by name. The build moves them here out of the formats themselves, so that
 * a bundle that only parses does not carry them.
 */
import type { Format } from "../types.js";
import type { WrittenForm } from "../written-form.js";
import * as formats from "./index.js";

export const writtenForms: ReadonlyArray<readonly [name: string, form: WrittenForm]> = Object.values<Format>(
  formats,
).flatMap(({ name, writes }) => (name && writes ? [[name, writes] as const] : []));
