/** Writes calls into a message's text, for a template that cannot write them, or that says nothing of tools. */
import type { Format } from "../../../format/types.js";
import { ToolsiftError } from "../../../shared/errors.js";
import { writeCalls } from "../../grammar/write.js";
import { type Call, spacedJson } from "./conversation.js";

export type CallWriter = (calls: readonly Call[]) => string;

/** A call object on each line. */
export const plainWriter: CallWriter = (calls) =>
  calls.map(({ name, arguments: values }) => spacedJson({ name, arguments: values })).join("\n");

/** Writes as the model does. A call that its format cannot hold is still shown, as plain JSON. */
export const writerFor =
  (format: () => Format | undefined): CallWriter =>
  (calls) => {
    try {
      return writeCalls(calls, { format: format() ?? "hermes" });
    } catch (error) {
      if (error instanceof ToolsiftError) return plainWriter(calls);
      throw error;
    }
  };
