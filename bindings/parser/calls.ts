/** Answers what the core asks about a stream's calls, from its format, tools and options. */

import { About } from "../../assembly/abi/doubt.js";
import { Problem } from "../../assembly/abi/outcome.js";
import { Key, KeyStatus, Verdict } from "../../assembly/abi/questions.js";
import { Type } from "../../assembly/abi/value-types.js";
import type { Format, TaggedBody } from "../format/types.js";
import { callback, choice, invalidOption } from "../shared/checks.js";
import { describe } from "../shared/errors.js";
import type { Limits } from "../shared/limits.js";
import { randomId } from "../shared/random.js";
import type { Warning } from "../shared/warnings.js";
import { checkTools, findTool, type Tools } from "../tools/definitions.js";
import { type SchemaPath, ToolSchemas } from "../tools/schema.js";
import type { Program } from "./compiler/index.js";
import { respeltName, withoutAffixes } from "./names.js";
import type { ParserOptions } from "./options.js";
import { describeProblem } from "./wasm/outcomes.js";

/** A type stated in the markup, other than string, allows any JSON. */
const STATED_JSON = (Type.Any & ~Type.String) | Type.Quoted;

const LEFT_AS_PROSE: Readonly<Record<Exclude<About, About.None | About.Start>, Warning>> = {
  [About.Draft]: {
    code: "draft-call",
    message: "A call was left as reasoning, because the thought went on after it or a later call replaced it.",
  },
  [About.Quotation]: {
    code: "quoted-call",
    message: "A call was left as text, because a code fence or span quotes it.",
  },
  [About.Example]: {
    code: "quoted-call",
    message: "A call with no marker was left as text, because prose stands before it and after it.",
  },
  [About.Answer]: {
    code: "quoted-call",
    message: "A call was left as text, because in this shape only an answer that is nothing but sound calls counts.",
  },
};

const ignore = (): void => {};

const depthIn = (about: number): number => Math.floor(about / Key.Depth);

export class Calls {
  /** The number, name and id of the latest call. */
  index = -1;
  name = "";
  id = "";
  /** What the markup said last. */
  modelId: string | undefined = undefined;

  private statedType = "";
  private typeSpellings: TaggedBody["statedTypes"] = undefined;
  private readonly tools: Tools | undefined;
  private readonly unknownAsText: boolean;
  private readonly coerces: boolean;
  private readonly generateId: ParserOptions["generateId"];
  private readonly onWarning: (warning: Warning) => void;
  private limitsReported: Set<string> | undefined = undefined;
  private usedIds: Set<string> | undefined = undefined;
  private schemas: ToolSchemas | undefined = undefined;
  private path: SchemaPath | undefined = undefined;

  constructor(
    private readonly format: Format,
    private readonly program: Program,
    private readonly limits: Limits,
    options: ParserOptions<unknown>,
  ) {
    this.tools = options.tools ?? undefined;
    if (this.tools !== undefined) checkTools(this.tools);
    this.unknownAsText = choice("unknownTools", options.unknownTools, ["call", "text"]) === "text";
    this.coerces = options.coerce !== false;
    this.generateId = callback("generateId", options.generateId);
    this.onWarning = callback("onWarning", options.onWarning) ?? ignore;
  }

  judgeName(written: string, mustBeListed: boolean): Verdict {
    const { format, tools } = this;
    const plain = format.nameAffixes ? withoutAffixes(written, format.nameAffixes) : written;
    let tool = tools && findTool(tools, plain);
    const respelt = tools && !tool ? respeltName(written, tools, format) : undefined;
    if (tools && respelt) tool = findTool(tools, respelt);
    const name = respelt ?? plain;
    const isUnknown = tools !== undefined && !tool;
    if (name === "" || (isUnknown && mustBeListed) || !this.isWithinLimits(name)) return Verdict.Refused;
    if (isUnknown && this.unknownAsText) return Verdict.AsText;
    this.name = name;
    if (format.nameIsId) this.modelId = written;
    if (tool) this.schemas ??= new ToolSchemas(this.limits.schemaDepth, this.onWarning);
    this.path = tool && this.schemas?.startCall(tool);
    const schema = this.path ? Verdict.HasSchema | (this.coerces ? this.path.keyFilters : 0) : 0;
    return Verdict.Call | (tool ? Verdict.Listed : 0) | schema | (respelt ? Verdict.Respelt : 0);
  }

  /** Numbers the call and gives it its id. This may run the caller's code. */
  start(): void {
    const { name, generateId } = this;
    const index = ++this.index;
    const modelId = this.modelId || undefined;
    this.modelId = undefined;
    if (generateId) {
      const id: unknown = generateId({ index, name, modelId });
      if (typeof id !== "string" || id === "") throw invalidOption("The result of generateId", "a string", id);
      this.id = id;
    } else {
      const shape = this.format.generatedId;
      this.id = this.ifUnused(modelId) ?? (shape ? randomId(shape.prefix, shape.length) : randomId("call_"));
    }
  }

  /** Results are matched to calls by id, so a model's id counts only once. */
  private ifUnused(modelId: string | undefined): string | undefined {
    if (modelId === undefined || this.usedIds?.has(modelId)) return undefined;
    this.usedIds ??= new Set();
    this.usedIds.add(modelId);
    return modelId;
  }

  /** The markup states the next value's type. `body` is an index into the program's `statedTypes`. */
  noteType(type: string, body: number): void {
    this.statedType = type;
    this.typeSpellings = this.program.statedTypes[body];
  }

  /** `about` holds `Key` bits. */
  typesOf(key: string, about: number): Type {
    const { path } = this;
    const allowed = path?.enter(depthIn(about), key, (about & Key.IsItem) !== 0) ?? Type.Any;
    const wraps = about & Key.MayWrap && path?.declaresParameters && !path.declares(key) && !path.takesMoreKeys;
    return (about & Key.StatesType ? this.statedTypes(allowed) : allowed) | (wraps ? Type.Wrapper : 0);
  }

  statusOf(key: string, about: number): KeyStatus {
    if (this.path?.awaits(depthIn(about), key)) return KeyStatus.Awaited;
    return this.path?.declares(key) ? KeyStatus.Given : KeyStatus.Undeclared;
  }

  noteGiven(keys: readonly string[]): void {
    for (const key of keys) if (this.path?.declares(key)) this.path.enter(1, key, false);
  }

  isListed(name: string): boolean {
    return this.tools !== undefined && findTool(this.tools, name) !== undefined;
  }

  reportLeftAsProse(about: keyof typeof LEFT_AS_PROSE): void {
    this.onWarning({ ...LEFT_AS_PROSE[about] });
  }

  reportLeftOut(key: string): void {
    const message = `The member ${describe(key)} of a call to ${describe(this.name)} is left out of its arguments.`;
    this.onWarning({ code: "member-left-out", message });
  }

  /** Says once in a stream that a limit has left input as text. */
  reportLimit(problem: string): void {
    this.limitsReported ??= new Set();
    if (this.limitsReported.has(problem)) return;
    this.limitsReported.add(problem);
    this.onWarning({ code: "limit", message: `Some output was left as text, because ${problem}.` });
  }

  /** The type that the markup states wins over those that the schema allows, but for what `coerce` changes. */
  private statedTypes(allowed: Type): Type {
    // A bracketed part, as in `array[string]`, says nothing more.
    const stated = this.statedType.replace(/\[.*/, "").trim();
    if (this.typeSpellings?.none?.includes(stated)) return allowed;
    if (this.typeSpellings?.string.includes(stated))
      return this.coerces && !(allowed & Type.String) ? allowed : Type.String;
    const quotesNumbers = this.coerces && (allowed & ~Type.Null) === Type.String;
    return quotesNumbers ? STATED_JSON & ~(Type.Number | Type.Integer) : STATED_JSON;
  }

  private isWithinLimits(name: string): boolean {
    const { nameLength, calls } = this.limits;
    if (name.length > nameLength && [...name].length > nameLength) this.reportLimit(describeProblem(Problem.NameLimit));
    else if (this.index + 1 >= calls) this.reportLimit("the number of calls went past limits.calls");
    else return true;
    return false;
  }
}
