/** `toolsift/grammar`: writes calls in a format, and makes the grammars under which a server must write them. */

export type { LazyGbnf, StructuralTag } from "../prompt/grammar/grammars.js";
export { toGbnf, toLazyGbnf, toStructuralTag } from "../prompt/grammar/grammars.js";
export type { GrammarOptions } from "../prompt/grammar/request.js";
export type { GrammarWarning } from "../prompt/grammar/schema/budget.js";
export type { CallToWrite, OpeningOptions, WriteOptions } from "../prompt/grammar/write.js";
export { writeCallOpening, writeCalls } from "../prompt/grammar/write.js";
