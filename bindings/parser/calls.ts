/** Answers what the core asks about a stream's calls, from its format, tools and options. */

import { Problem } from "../../assembly/abi/outcome.js";
import { Key, Verdict } from "../../assembly/abi/questions.js";
import { Type } from "../../assembly/abi/value-types.js";
import type { Program } from "../compiler/index.js";
import type { Format, NameAffix, TaggedBody } from "../format/types.js";
import { callback, choice, invalidOption } from "../shared/checks.js";
import type { Limits } from "../shared/limits.js";
import { randomId } from "../shared/random.js";
import type { Warning } from "../shared/warnings.js";
import { checkTools, findTool, type Tools } from "../tools/definitions.js";
import { type SchemaPath, ToolSchemas } from "../tools/schema.js";
import { describeProblem } from "../wasm/outcomes.js";
import type { ParserOptions } from "./options.js";

/** A type stated in the markup, other than string, allows any JSON. */
const STATED_JSON = (Type.Any & ~Type.String) | Type.Quoted;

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
    this.coerces = options.coerce === true;
    this.generateId = callback("generateId", options.generateId);
    this.onWarning = callback("onWarning", options.onWarning) ?? ignore;
  }

  judgeName(written: string, mustBeListed: boolean): Verdict {
    const { nameAffixes, nameIsId } = this.format;
    const name = nameAffixes ? withoutAffixes(written, nameAffixes) : written;
    const tool = this.tools && findTool(this.tools, name);
    const isUnknown = this.tools !== undefined && !tool;
    if (name === "" || (isUnknown && mustBeListed) || !this.isWithinLimits(name)) return Verdict.Refused;
    if (isUnknown && this.unknownAsText) return Verdict.AsText;
    this.name = name;
    if (nameIsId) this.modelId = written;
    if (tool) this.schemas ??= new ToolSchemas(this.limits.schemaDepth, this.onWarning);
    this.path = tool && this.schemas?.startCall(tool);
    return this.path ? Verdict.CallWithSchema : Verdict.Call;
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
      this.id = modelId ?? (shape ? randomId(shape.prefix, shape.length) : randomId("call_"));
    }
  }

  /** The markup states the next value's type. `body` is an index into the program's `statedTypes`. */
  noteType(type: string, body: number): void {
    this.statedType = type;
    this.typeSpellings = this.program.statedTypes[body];
  }

  /** `about` holds `Key` bits. */
  typesOf(key: string, about: number): number {
    const allowed = this.path?.enter(depthIn(about), key, (about & Key.IsItem) !== 0) ?? Type.Any;
    if (!(about & Key.StatesType)) return allowed;
    // A bracketed part, as in `array[string]`, says nothing more.
    const stated = this.statedType.replace(/\[.*/, "").trim();
    if (this.typeSpellings?.none?.includes(stated)) return allowed;
    if (!this.typeSpellings?.string.includes(stated)) return STATED_JSON;
    return this.coerces && !(allowed & Type.String) ? allowed : Type.String;
  }

  awaits(key: string, about: number): boolean {
    return this.path?.awaits(depthIn(about), key) ?? false;
  }

  /** Says once in a stream that a limit has left input as text. */
  reportLimit(problem: string): void {
    this.limitsReported ??= new Set();
    if (this.limitsReported.has(problem)) return;
    this.limitsReported.add(problem);
    this.onWarning({ code: "limit", message: `Some output was left as text, because ${problem}.` });
  }

  private isWithinLimits(name: string): boolean {
    const { nameLength, calls } = this.limits;
    if (name.length > nameLength && [...name].length > nameLength) this.reportLimit(describeProblem(Problem.NameLimit));
    else if (this.index + 1 >= calls) this.reportLimit("the number of calls went past limits.calls");
    else return true;
    return false;
  }
}

function withoutAffixes(written: string, affixes: readonly NameAffix[]): string {
  const affix = affixes.find(({ prefix = "" }) => written.startsWith(prefix));
  const name = written.slice(affix?.prefix?.length ?? 0);
  const at = affix?.counter === undefined ? -1 : name.lastIndexOf(affix.counter);
  return at > 0 && /^\d+$/.test(name.slice(at + (affix?.counter?.length ?? 0))) ? name.slice(0, at) : name;
}
