/** The `partialArguments` option: a parser whose call deltas carry the arguments so far, as a value. */

import { flag } from "../shared/checks.js";
import type { Event, ToolCallDeltaEvent } from "../shared/events.js";
import type { Parser } from "./interface.js";
import { Differ } from "./json/differ.js";
import type { ParserOptions } from "./options.js";
import { refuseTokens } from "./vocabulary.js";

/** The parser has already applied its own limit. */
const ANY_NESTING = 2 ** 30;
const ALWAYS_COPIED = 256;
const ITEMS_PER_CHARACTER = 256;
const MEMBERS_PER_CHARACTER = 4;

/**
 * A snapshot copies each open array and object, so a large one waits until enough new input has paid for it. That keeps
 * time linear. An object's member costs far more to copy than an array's item.
 */
function isSnapshotDue({ builder }: Differ, newCharacters: number): boolean {
  const { items, members } = builder.snapshotSize;
  if (members <= ALWAYS_COPIED) return newCharacters * ITEMS_PER_CHARACTER >= items + members;
  return newCharacters >= items / ITEMS_PER_CHARACTER + members / MEMBERS_PER_CHARACTER;
}

export function withPartialArguments(parser: Parser, options: ParserOptions<unknown>): Parser {
  if (!flag("partialArguments", options.partialArguments, false)) return parser;
  let differ: Differ | undefined;
  let partial: ToolCallDeltaEvent["partial"];
  let newCharacters = 0;

  const endCall = (): void => {
    differ?.dispose();
    differ = undefined;
  };
  const attach = (events: Event[]): Event[] => {
    for (const event of events) {
      if (event.type === "tool-call-end") endCall();
      if (event.type !== "tool-call-delta") continue;
      differ ??= new Differ(false, ANY_NESTING);
      differ.push(event.delta);
      newCharacters += event.delta.length;
      if (isSnapshotDue(differ, newCharacters)) {
        partial = differ.snapshot() as typeof partial;
        newCharacters = 0;
      }
      event.partial = partial;
    }
    return events;
  };
  const dispose = (): void => {
    parser.dispose();
    endCall();
  };
  const attaching: Parser = {
    push: (chunk) => attach(parser.push(chunk)),
    finish: (reason) => attach(parser.finish(reason)),
    dispose,
    get held() {
      return parser.held;
    },
    [(Symbol.dispose ?? Symbol.for("Symbol.dispose")) as typeof Symbol.dispose]: dispose,
  };
  return Object.assign(attaching, { pushTokens: refuseTokens });
}
