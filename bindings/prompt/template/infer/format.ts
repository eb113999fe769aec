/** Proposes formats from a template's turns. They are only proposals until they have read those turns back. */
import type { Format } from "../../../format/types.js";
import { tagsIn, unique } from "../markers.js";
import { inferCalls } from "./calls.js";
import { type Evidence, turnFor } from "./evidence.js";
import { type Frame, inferFrame } from "./frame.js";
import { inferMessageFrame } from "./messages.js";
import { type Scenario, THOUGHT } from "./probes.js";
import { layoutOf, withLayout } from "./written-form.js";

export function proposeFormats(evidence: Evidence, eosToken: string): Format[] {
  const frames = [inferMessageFrame(evidence, eosToken), inferFrame(evidence, eosToken)];
  return frames.flatMap((frame) => (frame && withCalls(frame, evidence)) ?? []);
}

function withCalls({ format, callsOf, between }: Frame, evidence: Evidence): Format | undefined {
  if (!turnFor(evidence, "a call")) return (format.reasoning ?? format.messages) && described(format, evidence);
  const textOf = (scenario: Scenario) => callsOf(turnFor(evidence, scenario)?.output ?? "");
  const texts = {
    one: textOf("a call"),
    two: textOf("two calls"),
    twoArguments: textOf("two arguments"),
    withNumber: callsOf(evidence.withNumber ?? ""),
    everyType: textOf("values of every type"),
    withQuotes: textOf("a value with quotes"),
  };
  const found = inferCalls(texts);
  if (!found) return undefined;
  const entry = { ...(format.messages ? { where: "header" as const } : found.place), ...found.entry };
  const layout = layoutOf(found, texts);
  return withLayout(described({ ...format, calls: [entry], ...found.names }, evidence), {
    ...(between !== undefined && { between }),
    ...layout,
  });
}

/** Adds what does not affect parsing: a sample, and the tags that a server must not strip from its output. */
export function described(format: Format, evidence: Evidence): Format {
  const scenarios = ["reasoning and a call", "a call", "reasoning and text"] as const;
  const outputs = scenarios.flatMap((each) => turnFor(evidence, each)?.output.trim() ?? []);
  // A sample stands alone, so it cannot rely on the prompt to open its reasoning.
  const sample = outputs.find((output) => !output.startsWith(THOUGHT));
  const tags: string[] = [];
  JSON.stringify(format, (_, value: unknown) => {
    if (typeof value === "string") tags.push(...tagsIn(value).filter((tag) => !/\{\w+\}/.test(tag)));
    return value;
  });
  return { version: 1, ...(sample && { sample }), specialTokens: unique(tags), ...format };
}
