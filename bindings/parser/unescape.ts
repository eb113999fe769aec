/**
 * Undoes what `render` did to the text in a prompt, so that a file which the model copies comes back as it was.
 *
 * `render` breaks a control token with a zero-width space after its opening bracket, and adds one more wherever the
 * text had such a space after a bracket. So the way back needs no list of tokens: a bracket loses the one space after it.
 */
import type { CallOutcome, Event } from "../shared/events.js";
import type { Parser } from "./interface.js";
import type { ParserOptions } from "./options.js";
import { refuseTokens } from "./vocabulary.js";

export const ESCAPE = "\u200b";
/** What control tokens open with, as in `<s>`, `</s>`, `[INST]`, `]~b]`, `｜DSML｜` and `◁think▷`. */
export const BRACKET = "(?:</|[<[\\]｜◁⟦⟨\u2329\u3008《【«])";

const IN_TEXT = /* @__PURE__ */ new RegExp(`(${BRACKET})${ESCAPE}`, "g");
const IN_JSON = /* @__PURE__ */ new RegExp(`(${BRACKET})(?:${ESCAPE}|\\\\u200[bB])`, "g");
/** An end that the next piece may complete to an escape. */
const IN_DOUBT = /* @__PURE__ */ new RegExp(`${BRACKET}(\\\\(u(20{0,2})?)?)?$`);

export const hasEscapes = (prompt: unknown): boolean => typeof prompt === "string" && prompt.search(IN_TEXT) >= 0;

type Piece = Extract<Event, { type: "text" | "reasoning" | "tool-call-delta" }>;

/** Rewrites a stream of events. */
export class Unescaper {
  held = "";
  /** The latest piece of the run that `held` belongs to. */
  #last: Piece | undefined;

  push(event: Event): Event[] {
    const before = this.#last?.type === event.type ? [] : this.flush();
    if (event.type === "tool-call-start") return [...before, event];
    if (event.type === "tool-call-end") {
      return [...before, { ...withPlainRaw(event), arguments: event.arguments.replace(IN_JSON, "$1") }];
    }
    const text = this.held + ("text" in event ? event.text : event.delta);
    this.held = IN_DOUBT.exec(text.slice(-7))?.[0] ?? "";
    this.#last = event;
    return [...before, ...unescaped(event, text.slice(0, text.length - this.held.length))];
  }

  flush(): Event[] {
    const events = this.#last ? unescaped(this.#last, this.held) : [];
    this.held = "";
    this.#last = undefined;
    return events;
  }
}

function unescaped(piece: Piece, text: string): Event[] {
  if (text === "") return [];
  return [
    "text" in piece
      ? { ...piece, text: text.replace(IN_TEXT, "$1") }
      : { ...piece, delta: text.replace(IN_JSON, "$1") },
  ];
}

export const withPlainRaw = <T extends CallOutcome>(end: T): T =>
  end.raw === undefined ? end : { ...end, raw: end.raw.replace(IN_TEXT, "$1") };

export const unescaperFor = ({ prompt, prefill }: ParserOptions<unknown>): Unescaper | undefined =>
  hasEscapes(prompt) || hasEscapes(prefill) ? new Unescaper() : undefined;

/** A parser whose `prompt` holds no escape is left as it is, and pays nothing. */
export function withoutEscapes(parser: Parser, options: ParserOptions<unknown>): Parser {
  const unescaper = unescaperFor(options);
  if (!unescaper) return parser;
  const rewrite = (events: Event[]) => events.flatMap((event) => unescaper.push(event));
  const dispose = (): void => {
    unescaper.flush();
    parser.dispose();
  };
  const unescaping: Parser = {
    push: (chunk) => rewrite(parser.push(chunk)),
    finish: (reason) => [...rewrite(parser.finish(reason)), ...unescaper.flush()],
    dispose,
    get held() {
      return unescaper.held + parser.held;
    },
    [(Symbol.dispose ?? Symbol.for("Symbol.dispose")) as typeof Symbol.dispose]: dispose,
  };
  return Object.assign(unescaping, { pushTokens: refuseTokens });
}
