/**
 * One reading of a format's calls, which the compiler, the writer and the grammars share: every form in which the parser
 * takes a call, every way into each, and the keys of a call object.
 */
import { listOf, PLACEHOLDER } from "./patterns.js";
import type { Call, CallObjectBody, Format, Pattern, Place, Placed, Section } from "./types.js";

/** A call, or a section of calls, with the places in which it counts. */
export type Form = (Call | Section) &
  Placed & {
    /** Its reading is likely and not certain, so its name must be in `tools`. */
    readonly lenient?: boolean;
    /** Where the code fence of a form that is `where: "fence"` must start. Default: anywhere. */
    readonly fenceStarts?: "segment" | "line";
  };

export const isSection = (form: Call | Section): form is Section => "calls" in form;

export const callsIn = (form: Call | Section): readonly Call[] => (isSection(form) ? form.calls : [form]);

/** The opener of a call whose wrapper is missing. */
export const withoutWrapper = (call: Call): Pattern => listOf<Pattern>(call.open).slice(1);

/** Brackets and backticks are too common in text and arguments to be sure markup. */
export const isBracket = (text: string): boolean => /^[[\](){}`,;]+$/.test(text);

/** Whether nothing marks a call there for sure. */
export const isUnmarked = (place: Place): boolean => place === "fence" || place.startsWith("bare");

/** The literal text before a string's first placeholder. */
export const literalStart = (text: string): string => (text.split(PLACEHOLDER)[0] as string).trim();

/** The keys of a call object. A key in several lists has the role of the first. */
export function keysOf(body: CallObjectBody) {
  return {
    name: body.nameKeys ?? ["name"],
    arguments: body.argumentKeys ?? ["arguments", "parameters"],
    id: body.idKeys ?? [],
    /** A name key if its value is in `tools`. */
    nameAlias: ["tool", "tool_name", "tool_call", "function"],
    /** An arguments key if it holds an object, and the tool does not declare it. */
    argumentsAlias: ["args", "params", "input"],
    /** Markup, unless the tool declares it. */
    label: ["id", "type", "index"],
    /** Shows that a bare object defines a tool, and calls none. */
    description: ["description"],
  };
}

const object: Call = { body: { type: "call-object" } };
const python: Call = { open: "{name}", body: { type: "python" } };

const inFence = (open: Pattern, traits: Pick<Form, "fenceStarts" | "wholeAnswer">): Form[] => [
  { where: "fence", ...traits, open, calls: [object], separator: { oneOf: [",", ";"] }, close: "```" },
  { where: "fence", ...traits, open: [open, "["], calls: [object, python], separator: ",", close: ["]", "```"] },
];

/** In every format: call objects, a list of them or of Python calls, or either in a code fence. */
const unmarkedForms = (): Form[] => [
  { where: "bare-segment", wholeAnswer: true, calls: [object], separator: ";", joiner: "," },
  { where: "bare-segment", wholeAnswer: true, open: "[", calls: [object, python], separator: ",", close: "]" },
  ...inFence({ oneOf: ["```", "```json", "```{skip}"] }, { fenceStarts: "segment", wholeAnswer: true }),
  ...inFence("```tool_call", { fenceStarts: "line" }),
];

/** The format's own forms, then the lenient ones. Without `lenient`, those are only the ones that may be a whole answer. */
export function formsOf(format: Format, lenient = false): Form[] {
  const likely = [...(format.lenient?.calls ?? []), ...unmarkedForms()].filter((form) => lenient || form.wholeAnswer);
  return [...(format.calls ?? []), ...likely.map((form) => ({ ...form, lenient: true }))];
}

const MOST_PATHS = 64;

/** The ways through a pattern, each as its strings in order. */
export function pathsOf(pattern: Pattern | undefined): string[][] {
  if (pattern === undefined) return [[]];
  if (typeof pattern === "string") return [[pattern]];
  if ("oneOf" in pattern) return pattern.oneOf.flatMap(pathsOf);
  if ("anyOf" in pattern) return [[], ...pattern.anyOf.map((each) => [each])];
  if ("optional" in pattern) return [[], ...pathsOf(pattern.optional)];
  if ("missable" in pattern) return [[], ...pathsOf(pattern.missable)];
  return pattern.reduce<string[][]>(
    (paths, item) =>
      pathsOf(item)
        .flatMap((end) => paths.map((path) => [...path, ...end]))
        .slice(0, MOST_PATHS),
    [[]],
  );
}

/** One way in which a call can begin. */
export interface Opening {
  readonly form: Form;
  readonly call: Call;
  readonly where: Place;
  /** The strings of its opener, from its section's on. */
  readonly path: readonly string[];
  /** Its opener and a name make a call. Otherwise the arguments must begin too. */
  readonly isSure: boolean;
}

export function openingsOf(form: Form): Opening[] {
  const { where = "anywhere" } = form;
  const starts = isSection(form) ? [...pathsOf(form.open), ...(form.wrapperMissable ? [[]] : [])] : [[]];
  return callsIn(form).flatMap((call) => {
    const own = [...pathsOf(call.open), ...(call.wrapperMissable ? pathsOf(withoutWrapper(call)) : [])];
    const isSure = !isUnmarked(where) && !call.tentative;
    return starts.flatMap((start) => own.map((path) => ({ form, call, where, path: [...start, ...path], isSure })));
  });
}
