/**
 * Finds what a text must not spell. A server reads a control token anywhere in a prompt, so a tool's result could end
 * its own turn and open the user's. Tags that are only letters to the tokenizer, such as `</parameter>`, are no tokens.
 */
import type { Format } from "../../../format/types.js";
import { BRACKET } from "../../../parser/unescape.js";
import type { ConfiguredTokens } from "../../../shared/tokenizer-config.js";
import type { Jinja, Variables } from "../jinja/index.js";
import { tagsIn, unique } from "../markers.js";
import type { Dialect } from "./dialect.js";
import { MARK, type Mark, probe } from "./marks.js";

export type Place = "result" | "arguments" | "reasoning" | "tools";

export interface ControlTokens {
  /** Escaped in every text. */
  readonly tokens: readonly string[];
  /** Patterns for the rest of a token after its `<`, for tokens that the model may have and the template never writes. */
  readonly shapes: readonly string[];
  /** The tags at which the template cuts a text. They are escaped in an assistant's, which would lose a part. */
  readonly separators: readonly string[];
  /** Tokens to break after `</`, since the template would delete their `/think` and so change the text. */
  readonly brokenLate: readonly string[];
  /** The names of the plain elements that end each place. A text there may close one only if it has opened it. */
  readonly closers: Readonly<Record<Place, readonly string[]>>;
}

const ROLE = /(system|user|human|assistant|ai|model|tool):?$/i;
/** Such as `]~b]`, but not `###` or `User:`. */
const ODD_TOKEN = /^[^\w\s"'`{][^\s"']*\p{L}[^\s"']*[^\w\s"':,.]$/u;
const LONGEST_TOKEN = 100;
/** No file has tags like these by chance: `<|end|>`, `[TOOL_CALLS]`, `◁think▷`. */
const ONLY_A_TOKEN = /^<.*[|｜].*>$|^\[\/?[A-Z_]{4,}\]$|^[^\0-~][\w|/]+[^\0-~]$/;
/** Where the vocabulary is unknown, tags with these words are taken for tokens, as they are in most models. */
const LIKELY_TOKEN = /think|thought|tool_|function_call|arg_|_of_/i;
const HAS_BRACKET = /* @__PURE__ */ new RegExp(`^${BRACKET}.`);

/** A model that has the first token has the others, though its template may never write them. */
const RELATIVES = [
  "[INST] [/INST] <s> </s> [SYSTEM_PROMPT] [/SYSTEM_PROMPT] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_CALLS] [ARGS] " +
    "[CALL_ID] [TOOL_RESULTS] [/TOOL_RESULTS] [TOOL_CONTENT] [THINK] [/THINK] [IMG] [IMG_BREAK] [IMG_END] [PREFIX] " +
    "[MIDDLE] [SUFFIX] [AUDIO] [BEGIN_AUDIO]",
  "<start_of_turn> <end_of_turn> <bos> <eos> <start_of_image> <end_of_image> <image_soft_token>",
  '<|turn> <turn|> <bos> <eos> <|"|>',
].map((family) => family.split(" "));

/** Each is used where the template has a token of that shape: `<|image_pad|>`, `<｜User｜>`, `<|image>`, `<image|>`. */
const SHAPES = ["\\|[\\w:./|-]{1,60}\\|>", "｜[^\\s<>｜]{1,60}｜>", "\\|\\w{1,60}>", "\\w{1,60}\\|>"];

function tokensIn(markup: string): string[] {
  const tags = tagsIn(markup).filter((tag) => !/\s/.test(tag));
  const words = unique(tags)
    .reduce((rest, tag) => rest.replaceAll(tag, " "), markup)
    .split(/\s+/);
  const odd = words
    .filter((word) => word.length <= LONGEST_TOKEN)
    .map((word) => word.replace(ROLE, ""))
    .filter((word) => ODD_TOKEN.test(word));
  return [...tags, ...odd].filter((token) => !MARK.test(token));
}

/** The markup that follows each of a probe's marks, as far as the next. */
function markupAfter(dialect: Dialect, outline: string, variables?: Variables): [Mark | undefined, string][] {
  const conversation = probe(outline);
  const prompt = dialect.attempt(conversation, variables) ?? "";
  const pieces = prompt.split(MARK).slice(1);
  return [...prompt.matchAll(new RegExp(MARK, "g"))].map(([word], at) => [
    conversation.marks.find((mark) => mark.word === word),
    pieces[at] ?? "",
  ]);
}

export function findControlTokens(
  dialect: Dialect,
  jinja: Jinja,
  thinking: Variables,
  { special, added }: ConfiguredTokens,
  format: Format | undefined,
): ControlTokens {
  const [head = ""] = (dialect.attempt(probe("system user")) ?? "").split(MARK);
  const frame = [
    head.trimStart().split("\n", 1)[0] ?? "",
    ...markupAfter(dialect, "system user text user").map(([, text]) => text),
  ];
  const round = markupAfter(dialect, "tools user thought+call+call result result", thinking);
  const written = unique([...round.map(([, text]) => text), ...jinja.literals].flatMap(tagsIn)).filter(
    (tag) => HAS_BRACKET.test(tag) && !/[\s={]/.test(tag) && !MARK.test(tag),
  );
  const ofFormat = (format?.specialTokens ?? []).filter((token) => HAS_BRACKET.test(token));

  const certain = [...special, ...frame.flatMap(tokensIn), ...written.filter((tag) => ONLY_A_TOKEN.test(tag))];
  const isUsed = (token: string) => ofFormat.includes(token) || jinja.literals.some((text) => text.includes(token));
  const others = added
    ? added.filter(
        (token) => HAS_BRACKET.test(token) && (written.includes(token) || ONLY_A_TOKEN.test(token) || isUsed(token)),
      )
    : [
        ...ofFormat,
        ...written.filter((tag) => LIKELY_TOKEN.test(tag)),
        ...RELATIVES.filter(([first = ""]) => certain.includes(first)).flat(),
      ];
  const tokens = unique([...certain, ...others]).filter((token) => token.trim().length > 1);

  const closersAfter = (isPlace: (mark: Mark) => boolean) => {
    const tags = round.flatMap(([mark, text]) => (mark && isPlace(mark) ? tagsIn(text) : []));
    return unique(tags.filter((tag) => !tokens.includes(tag)).flatMap((tag) => /^<\/([\w:-]+)>$/.exec(tag)?.[1] ?? []));
  };
  return {
    tokens,
    shapes: added ? [] : SHAPES.filter((shape) => tokens.some((token) => new RegExp(`^<${shape}$`).test(token))),
    separators: unique((jinja.separators ?? []).flatMap(tagsIn)).filter((tag) => HAS_BRACKET.test(tag)),
    brokenLate: tokens.filter((token) =>
      jinja.separators?.some((word) => /^\/\w/.test(word) && token.startsWith(`<${word}`)),
    ),
    closers: {
      result: closersAfter(({ message }) => message?.role === "tool"),
      arguments: closersAfter(({ what }) => what === "arguments"),
      reasoning: closersAfter(({ what }) => what === "reasoning"),
      tools: closersAfter(({ what }) => what === "tools"),
    },
  };
}
