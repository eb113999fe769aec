/** Finds the options, tools and formats under which an output gives a call that it did not give. */
import type { ParseResult } from "../shared/events.js";
import { findTool, type Tools } from "../tools/definitions.js";
import { type Finding, type Fix, inWords } from "./findings.js";
import { betterFormats } from "./formats.js";
import { convincingCalls, leftOver, type Reading, readingOf, readsMore, resultOf, type Trial } from "./trial.js";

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

/** "a call to f", or "calls to f and g": those of `result` that `current` lacks. */
export function gainedCalls(result: ParseResult, current: ParseResult): string {
  const had = new Set(current.toolCalls.map((call) => call.name + call.arguments));
  const calls = convincingCalls(result);
  const gained = calls.filter((call) => !had.has(call.name + call.arguments));
  const names = (gained.length > 0 ? gained : calls).map(({ name }) => name);
  return `${names.length > 1 ? "calls" : "a call"} to ${inWords(names)}`;
}

function otherOptions(trial: Trial, current: ParseResult): Finding[] {
  return CHANGES.flatMap(([options, cause]): Finding[] => {
    const result = resultOf(trial, options);
    if (!readsMore(result, current)) return [];
    const message = `The output holds ${gainedCalls(result, current)}, but ${cause}.`;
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
      `it counts only if the tools list its name, and ${trial.options.tools ? "they do not" : "none were given"}`,
  ].filter(Boolean);
  const message = `The output holds ${gainedCalls(result, current)}, but ${causes.join("; ")}.`;
  return [{ code: options.tools ? "unlisted-tool" : "other-options", message, fixes: [{ options }] }];
}

function otherFormats(readings: readonly Reading[], current: ParseResult): Finding[] {
  const [best] = readings;
  if (!best) return [];
  const message = `In another format, the output holds ${gainedCalls(best.result, current)}.`;
  return [{ code: "other-format", message, fixes: readings.map(({ options }) => ({ options })) }];
}

export function lostCalls(trial: Trial, current: ParseResult): Finding[] {
  const byOptions = otherOptions(trial, current);
  if (byOptions.length > 0) return byOptions;
  const readings = betterFormats(trial, current);
  const findings = [...otherFormats(readings, current), ...loosenings(trial, current, readings[0]?.result)];
  if (findings.length > 0) return findings;
  // The format may be wrong, and the call inside reasoning too.
  return otherFormats(betterFormats(trial, current, { callsInReasoning: true }), current);
}
