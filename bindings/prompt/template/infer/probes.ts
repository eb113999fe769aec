/** The fixed replies that a template is asked to write, and the tools that they call. */
import type { JsonObject } from "../../../shared/json.js";
import { type Call, call, type Message, type Tool } from "../render/conversation.js";
import type { Turn } from "../render/turn.js";

export const TEXT = "Very well then.";
export const THOUGHT = "Quite a puzzle.";
export const [NAME, OTHER_NAME] = ["get_weather", "save_list"] as const;
/** In alphabetical order, since some templates sort keys. */
export const [KEY, SECOND_KEY] = ["city", "province"] as const;
export const [VALUE, SECOND_VALUE] = ["Oslo", "Viken"] as const;
export const NUMBER = 7315;
export const IDS = ["idZq4Lw7a", "idZq4Lw7b"] as const;
export const ITEM = "milk";
export const LONG_KEY = "remark";
export const LONG_TEXT = 'Zoë wrote\n  a "b" < c\nand left';

const typed = (type: string, more: JsonObject = {}) => ({ type, description: "A value.", ...more });
const tool = (name: string, properties: JsonObject): Tool => ({
  name,
  description: "A tool.",
  parameters: { type: "object", properties, required: [] },
});

export const TOOLS = [
  tool(NAME, { [KEY]: typed("string"), [SECOND_KEY]: typed("string") }),
  tool(OTHER_NAME, {
    zip: typed("string"),
    total: typed("integer"),
    share: typed("number"),
    done: typed("boolean"),
    goods: typed("array", { items: { type: "string" } }),
    owner: typed("object", { properties: { age: typed("integer"), nick: typed("string") } }),
    [LONG_KEY]: typed("string"),
  }),
];

const simple = call(IDS[0], NAME, { [KEY]: VALUE });
const rich = call(IDS[1], OTHER_NAME, {
  zip: "10115",
  total: 12,
  share: 0.5,
  done: true,
  goods: [ITEM, "tea"],
  owner: { age: 41, nick: "Bo" },
});
const reply = (reasoning: string, text: string, ...calls: Call[]): Message => ({
  role: "assistant",
  reasoning,
  text,
  calls,
});

/** Each reply, under the words that name it in a reason. */
export const REPLIES = {
  "a call": reply("", "", simple),
  text: reply("", TEXT),
  "two arguments": reply("", "", call(IDS[0], NAME, { [KEY]: VALUE, [SECOND_KEY]: SECOND_VALUE })),
  "no arguments": reply("", "", call(IDS[0], NAME, {})),
  "values of every type": reply("", "", rich),
  "a value with quotes": reply("", "", call(IDS[0], OTHER_NAME, { [LONG_KEY]: LONG_TEXT })),
  "two calls": reply("", "", simple, { ...simple, id: IDS[1] }),
  "text and a call": reply("", TEXT, simple),
  "reasoning and text": reply(THOUGHT, TEXT),
  "reasoning and a call": reply(THOUGHT, "", simple),
  "reasoning, text and a call": reply(THOUGHT, TEXT, simple),
} as const;

export type Scenario = keyof typeof REPLIES;

/** It breaks its tool's schema, so it is evidence only, and is not read back. */
export const NUMBER_REPLY = reply("", "", call(IDS[0], NAME, { [KEY]: NUMBER }));

export interface WrittenTurn extends Turn {
  readonly scenario: Scenario;
  readonly reply: Message;
}
