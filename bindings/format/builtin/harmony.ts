/** Messages whose header names a channel and a recipient. */
import type { Format, Pattern } from "../types.js";
import { sampleArguments } from "./shared.js";

const terminators = ["<|end|>", "<|call|>", "<|return|>"];

// The model garbles its headers: it repeats a channel, addresses itself, or adds a content type. The last channel
// and the first other recipient count.
const toItself = "to={skip=assistant}";
const filler = ["<|channel|>", "<|constrain|>", toItself, "{skip}"];
const channel = (name: Pattern): Pattern => [{ optional: toItself }, "<|channel|>", name, { anyOf: filler }];
const analysis: Pattern[] = [{ optional: toItself }, "<|channel|>", "{skip=analysis}", { anyOf: filler.slice(1) }];

/** The recipient stands before the channel or after it, and makes a call on any channel. */
const addressedTo = (...recipients: string[]): Pattern => [
  { optional: channel({ oneOf: ["{skip=analysis}", "{skip}"] }) },
  { oneOf: recipients.map((recipient) => `to=${recipient}`) },
  { anyOf: [...filler, "to={skip}"] },
  "<|message|>",
];

export const writtenMessages = {
  reasoning: "<|channel|>analysis<|message|>",
  text: "<|channel|>final<|message|>",
  preamble: "<|channel|>commentary<|message|>",
  between: "<|end|><|start|>assistant",
};

/** The template writes the first. The model itself mostly writes the channel first, and constrains the content. */
const writtenHeaders = [
  " to=functions.{name}<|channel|>commentary json",
  " to=functions.{name}<|channel|>commentary <|constrain|>json",
  "<|channel|>commentary to=functions.{name} <|constrain|>json",
  "<|channel|>commentary to=functions.{name} json",
];

/** gpt-oss, in the Harmony format. Source: the openai/harmony library and the chat template. */
export const openai: Format = {
  name: "openai",
  aliases: ["gpt-oss", "harmony"],
  sample:
    "<|channel|>analysis<|message|>Check.<|end|><|start|>assistant" +
    ` to=functions.get_weather<|channel|>commentary json<|message|>${sampleArguments}<|call|>`,
  specialTokens: ["<|start|>", "<|channel|>", "<|constrain|>", "<|message|>", ...terminators],
  callsInReasoning: true,
  endOfTurn: terminators,
  messages: {
    start: { oneOf: ["<|start|>assistant", "<|start|> assistant", "<|start|>"] },
    lateStart: "<|channel|>",
    filler: "commentary",
    headers: [
      { header: [{ optional: channel("{skip}") }, ...analysis, "<|message|>"], holds: "reasoning" },
      { header: [{ optional: channel("{skip}") }, "<|message|>"], holds: "text" },
      // `<|message|>` is at times missing.
      { header: ["<|channel|>", "{skip=analysis}"], holds: "reasoning" },
      { header: ["<|channel|>", { oneOf: ["{skip=final}", "{skip=commentary}"] }], holds: "text" },
    ],
  },
  calls: [
    { where: "header", open: addressedTo("{name}"), body: { type: "json" }, close: { oneOf: terminators } },
    // The built-in Python tool takes raw code.
    {
      where: "header",
      open: addressedTo("{name=python}", "{name=functions.python}"),
      body: [{ type: "json" }, { type: "raw", key: "code" }],
      close: { oneOf: terminators },
    },
  ],
  nameAffixes: [{ prefix: "functions." }],
  nameTails: ["json", "commentary", "analysis", "code"],
  writes: {
    calls: writtenHeaders.map((header) => ({
      call: `${header}<|message|>{arguments}`,
      between: writtenMessages.between,
    })),
    messages: writtenMessages,
  },
};
