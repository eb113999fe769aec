/** Finds the options, tools and formats under which an output gives a call that it did not give. */
import type { ParseResult } from "../shared/events.js";
import { findTool, type Tools } from "../tools/definitions.js";
import type { Finding, Fix } from "./findings.js";
import { betterFormats } from "./formats.js";
import { unpairedCloser } from "./reasoning-start.js";
import { callsInWords, leftOver, type Reading, readingOf, readsMore, resultOf, type Trial } from "./trial.js";

/** Each change that can bring a call out, with what its doing so says about the output. */
const CHANGES: readonly (readonly [Fix["options"], string])[] = [
  [{ toolCalls: true }, "calls are turned off"],
  [{ unknownTools: "call" }, "a name that is not in the tools is left as text"],
  [{ callsInFences: true }, "calls in a code fence are left as text"],
  [{ bareCalls: "line" }, "a call with no marker is left as text when it follows prose"],
  [{ reasoning: true }, "reasoning tags are left as text, and a call with no marker cannot follow text"],
  [{ startInReasoning: false }, "the output is taken to start in reasoning, which it does not close"],
  [{ startInReasoning: true }, "the output closes reasoning that its prompt opened"],
  [{ callsInReasoning: true }, "calls inside reasoning are left there"],
];

/** Where a name may stand in a call that has no marker: after a key, as in `"name": "f"`; or before a bracket, as in `f(`. */
const AFTER_KEY = /(?:name|function|tool|tool_call)["']?\s?[:=]\s?["']?([\w.-]{1,64})/g;
const BEFORE_BRACKET = /(?:^[ [`]{0,8}(?:\w{1,16}:)?|\),\s?)([\w.-]{1,64})(?=[({[]|:\d)/gm;
const MOST_NAMES_TRIED = 64;

function otherOptions(trial: Trial, current: ParseResult): Finding[] {
  return CHANGES.flatMap(([options, cause]): Finding[] => {
    // An output that closes the reasoning did start in it, so the call is a draft.
    if (options.startInReasoning === false && unpairedCloser(trial)) return [];
    const result = resultOf(trial, options);
    if (!readsMore(result, current)) return [];
    const message = `The output holds ${callsInWords(result, current)}, but ${cause}.`;
    return [{ code: "other-options", message, fixes: [{ options }] }];
  });
}

function withNames(tools: Tools | null | undefined, names: readonly string[]): Tools {
  if (tools && !Array.isArray(tools)) return { ...tools, ...Object.fromEntries(names.map((name) => [name, {}])) };
  return [...(tools ?? []), ...names.map((name) => ({ name }))];
}

/** A call with no marker, such as `[f(a=1)]`, may count only if the tools list its name. So does all that is lenient. */
function withUnlistedTools(trial: Trial, change: Fix["options"]): Reading | undefined {
  const { tools } = trial.options;
  const isUnlisted = (name: string) => !tools || !findTool(tools, name);
  const matches = [AFTER_KEY, BEFORE_BRACKET].flatMap((place) => [...trial.output.matchAll(place)]);
  const written = new Set(matches.map(([, name = ""]) => name));
  const guesses = [...written].slice(0, MOST_NAMES_TRIED).filter(isUnlisted);
  if (guesses.length === 0) return undefined;
  const { toolCalls } = resultOf(trial, { ...change, tools: withNames(tools, guesses) });
  const names = [...new Set(toolCalls.map(({ name }) => name))].filter(isUnlisted);
  return names.length > 0 ? readingOf(trial, { ...change, tools: withNames(tools, names) }) : undefined;
}

/**
 * The least loosening under which the format itself reads more. `rival` is the best that another format reads: where
 * that takes the tags around the call too, the format is at fault.
 */
function loosenings(trial: Trial, current: ParseResult, rival: ParseResult | undefined): Finding[] {
  const lenient = { lenient: true };
  const found = [withUnlistedTools(trial, {}), readingOf(trial, lenient), withUnlistedTools(trial, lenient)].find(
    (each) => each && readsMore(each.result, current) && !(rival && leftOver(rival) < leftOver(each.result)),
  );
  if (!found) return [];
  const { options, result } = found;
  const causes = [
    options.lenient && "it has a slip whose reading is likely and not certain",
    options.tools &&
      `${options.lenient ? "it" : "a call with no marker, such as a Python call after prose,"} counts only if the tools list its name, and ${trial.options.tools ? "they do not" : "none were given"}`,
  ].filter(Boolean);
  const message = `The output holds ${callsInWords(result, current)}, but ${causes.join("; ")}.`;
  return [{ code: options.tools ? "unlisted-tool" : "other-options", message, fixes: [{ options }] }];
}

/** Where the last call with no marker may start: `[f(`, `f(` at a line's start, or `{"name"`. */
const BARE_START = /\[\s?[\w.-]{1,64}\(|^[\w.-]{1,64}\(|\[?\{\s?"name"/gm;
const MOST_STARTS_TRIED = 8;

/** The output ends in what would be a call with no marker, had no prose come first. No option reads it. */
function afterProse(trial: Trial, current: ParseResult): Finding[] {
  if (current.toolCalls.length > 0) return [];
  for (const { index } of [...trial.output.matchAll(BARE_START)].slice(-MOST_STARTS_TRIED)) {
    const alone = { ...trial, output: trial.output.slice(index) };
    const { result } = withUnlistedTools(alone, {}) ?? readingOf(alone, {});
    if (index === 0 || !readsMore(result, current) || leftOver(result) > 0) continue;
    const message = `The output ends in what looks like ${callsInWords(result)}, with no marker. After prose, that counts only if the tools list its name and it starts a line outside a code fence; a Python call also needs its square brackets.`;
    return [{ code: "after-prose", message, fixes: [] }];
  }
  return [];
}

function otherFormats(readings: readonly Reading[], current: ParseResult): Finding[] {
  const [best] = readings;
  if (!best) return [];
  const message = `In another format, the output holds ${callsInWords(best.result, current)}.`;
  return [{ code: "other-format", message, fixes: readings.map(({ options }) => ({ options })) }];
}

export function lostCalls(trial: Trial, current: ParseResult): Finding[] {
  const byOptions = otherOptions(trial, current);
  if (byOptions.length > 0) return byOptions;
  const readings = betterFormats(trial, current);
  const findings = [...otherFormats(readings, current), ...loosenings(trial, current, readings[0]?.result)];
  if (findings.length > 0) return findings;
  // The format may be wrong, and the call inside reasoning too.
  const inReasoning = otherFormats(betterFormats(trial, current, { callsInReasoning: true }), current);
  return inReasoning.length > 0 ? inReasoning : afterProse(trial, current);
}
