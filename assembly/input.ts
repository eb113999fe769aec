import { Size } from "./layout";

/** Where the bindings put each chunk, for all streams. A vector load may run past its end. */
export const INPUT = memory.data(Size.Input + 32, 16);
