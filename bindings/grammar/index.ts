/** `toolsift/grammar`: writes calls in a format, and makes the grammars under which a server must write them. */

export type { LazyGbnf, StructuralTag } from "./grammars.js";
export { toGbnf, toLazyGbnf, toStructuralTag } from "./grammars.js";
export type { GrammarOptions } from "./request.js";
export type { GrammarWarning } from "./schema/budget.js";
export type { CallToWrite, OpeningOptions, WriteOptions } from "./write.js";
export { writeCallOpening, writeCalls } from "./write.js";
