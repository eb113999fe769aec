import { fileURLToPath } from "node:url";
import { casesIn } from "../support/cases.js";

/** Every written case that states its segments. */
export const cases = casesIn(fileURLToPath(new URL("../cases", import.meta.url))).filter(({ segments }) => segments);
