/** The public types, which both `toolsift` and `toolsift/core` export. */
export type { Batch, ByteBatch, ByteSink, Sink } from "./batch/types.js";
export type { ErrorCode } from "./errors.js";
export type * from "./events.js";
export type * from "./format.js";
export type * from "./options.js";
export type { Parser } from "./parser.js";
