/** Finds the variables with which a template turns thinking on and off, and sets its effort. */
import { invalidOption } from "../../../shared/checks.js";
import type { Jinja, Variables } from "../jinja/index.js";

/** A variable, with its values for on and for off. */
const SWITCHES: readonly (readonly [name: string, on: unknown, off: unknown])[] = [
  ["enable_thinking", true, false],
  ["thinking", true, false],
  ["reasoning", true, false],
  ["skip_thinking", false, true],
  ["disable_reasoning", false, true],
  ["thinking_mode", "enabled", "disabled"],
  ["thinking_mode", "on", "off"],
  ["thinking_mode", "thinking", "chat"],
  ["thinking_option", "on", "off"],
  ["thinking_budget", -1, 0],
];

const EFFORT_NAMES = ["reasoning_effort", "reasoning_strength"];
const NO_EFFORT = ["none", "no_think"];
const EFFORTS = ["minimal", "low", "medium", "high", "xhigh", "max"];
/** A template that only prints the effort names none, and knows these. */
const USUAL_EFFORTS = ["low", "medium", "high"];

export type ThinkingVariables = (thinking: boolean | string) => Variables;

/** `prompt` renders a probe with some variables, or gives `undefined` if the template refuses them. */
export function findThinking(jinja: Jinja, prompt: (variables: Variables) => string | undefined): ThinkingVariables {
  const [on, off]: [Record<string, unknown>, Record<string, unknown>] = [{}, {}];
  for (const [name, yes, no] of SWITCHES) {
    if (!jinja.names.has(name) || name in on || (typeof yes === "string" && !jinja.literals.includes(yes))) continue;
    const prompts = [prompt({ [name]: yes }), prompt({ [name]: no })];
    if (!prompts.includes(undefined) && prompts[0] !== prompts[1]) [on[name], off[name]] = [yes, no];
  }

  const name = EFFORT_NAMES.find((each) => jinja.names.has(each));
  const effort = (level: string | undefined) => (name && level ? { [name]: level } : {});
  const isKnown = (level: string) =>
    name !== undefined &&
    (USUAL_EFFORTS.includes(level) || jinja.literals.includes(level)) &&
    prompt({ ...on, ...effort(level) }) !== undefined;
  const levels = EFFORTS.filter(isKnown);
  const none = NO_EFFORT.find(isKnown);
  const nearest = (wanted: string) =>
    levels.find((each) => EFFORTS.indexOf(each) >= EFFORTS.indexOf(wanted)) ?? levels.at(-1);
  const isOffByDefault = none !== undefined && prompt(on) === prompt({ ...on, ...effort(none) });
  const least = none ?? (Object.keys(off).length === 0 ? levels[0] : undefined);

  return (thinking) => {
    if (thinking === false || thinking === "none") return { ...off, ...effort(least) };
    if (thinking === true) return { ...on, ...effort(isOffByDefault ? nearest("medium") : undefined) };
    if (!EFFORTS.includes(thinking))
      throw invalidOption("thinking", `true, false, or one of ${["none", ...EFFORTS].join(", ")}`, thinking);
    return { ...on, ...effort(nearest(thinking)) };
  };
}
