/** Where an opener counts, as conditions on its move. */
import { When } from "../../../assembly/abi/edges.js";
import type { Place } from "../../format/types.js";

export const PLACES: Readonly<Record<Place, When>> = {
  anywhere: When.CallsCount,
  segment: When.CallsCount | When.InText | When.SegmentStart,
  line: When.CallsCount | When.LineStart,
  bare: When.BareCallsCount,
  "bare-segment": When.BareCallsCount | When.SegmentStart,
  "bare-output": When.BareCallsCount | When.OutputStart,
  fence: When.FenceCallsCount,
  header: When.Always,
  message: When.InCallMessage,
};

/** Conditions that never hold in the middle of a line of text. */
export const AT_OPENING =
  When.SegmentStart | When.OutputStart | When.HeaderStart | When.BareCallsCount | When.LineStart;
