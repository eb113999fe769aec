/** The error for a faulty format object, which names the field. */
import { ToolsiftError } from "../shared/errors.js";

export const formatError = (field: string, problem: string): ToolsiftError =>
  new ToolsiftError("invalid-format", `${field ? `format.${field}` : "format"} ${problem}`);
