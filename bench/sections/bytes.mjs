// The batch call on UTF-8 bytes. It is a section of its own because a server feeds strings or bytes, and code that has
// met both is slower. `push` and the floor still take strings.
import { byteBatch } from "../contenders/batches.mjs";
import { raceSteps } from "./batch.mjs";

export default (context) => raceSteps(context, byteBatch);
