// The input buffer, which all streams share.
import { Size } from "../abi/results";

/** Where the bindings put each chunk, for all streams. A unit may be put before it, and a load run past it. */
export const INPUT = memory.data(Size.Input + 48, 16) + 16;
