/** `toolsift/grammar`: writes calls in a format, and makes the grammars under which a server must write them. */

export type { CallToWrite, OpeningOptions, WriteOptions } from "./write.js";
export { writeCallOpening, writeCalls } from "./write.js";
