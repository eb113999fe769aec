/** The `partialArguments` option: a parser whose call deltas carry the arguments so far, as a value. */

import { Differ } from "../json/differ.js";
import { flag } from "../shared/checks.js";
import type { Event, ToolCallDeltaEvent } from "../shared/events.js";
import type { ParserOptions } from "./options.js";
import type { Parser } from "./parser.js";

/** The parser has already applied its own limit. */
const ANY_NESTING = 2 ** 30;
/** A snapshot copies each open array and object. Taking one only when the input has paid for it keeps time linear. */
const MEMBERS_PER_CHARACTER = 256;

export function withPartialArguments(parser: Parser, options: ParserOptions<unknown>): Parser {
  if (!flag("partialArguments", options.partialArguments, false)) return parser;
  let differ: Differ | undefined;
  let partial: ToolCallDeltaEvent["partial"];
  let credit = 0;

  const endCall = (): void => {
    differ?.free();
    differ = undefined;
  };
  const attach = (events: Event[]): Event[] => {
    for (const event of events) {
      if (event.type === "tool-call-end") endCall();
      if (event.type !== "tool-call-delta") continue;
      differ ??= new Differ(false, ANY_NESTING);
      differ.push(event.delta);
      credit += event.delta.length * MEMBERS_PER_CHARACTER;
      if (credit >= differ.builder.openMembers) {
        partial = differ.snapshot() as typeof partial;
        credit = 0;
      }
      event.partial = partial;
    }
    return events;
  };
  const dispose = (): void => {
    parser.dispose();
    endCall();
  };
  return {
    push: (chunk) => attach(parser.push(chunk)),
    finish: (reason) => attach(parser.finish(reason)),
    dispose,
    get held() {
      return parser.held;
    },
    [(Symbol.dispose ?? Symbol.for("Symbol.dispose")) as typeof Symbol.dispose]: dispose,
  };
}
