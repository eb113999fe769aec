/** The public types, which both `toolsift` and `toolsift/core` export. */

export type * from "../format/types.js";
export type { ErrorCode } from "../shared/errors.js";
export type * from "../shared/events.js";
export type { Limits } from "../shared/limits.js";
export type * from "../shared/warnings.js";
export type { Tools } from "../tools/definitions.js";
export type { Parser } from "./interface.js";
export type * from "./options.js";
export type { TokenIds, TokenParser, Vocabulary } from "./vocabulary.js";
