/** Follows a stream's calls through their tools' schemas, as keys arrive. */
import { KeyFilter } from "../../assembly/abi/questions.js";
import { Type } from "../../assembly/abi/value-types.js";
import { describe } from "../shared/errors.js";
import { isObject, type JsonObject } from "../shared/json.js";
import type { Warning } from "../shared/warnings.js";
import { schemaOf, type Tool } from "./definitions.js";
import { unreadableSchema } from "./json-schema.js";
import { hasBranches, plainTypes, SchemaReader } from "./reader.js";

/** A schema's two `KeyFilter`s. They may hold more keys than they must. */
function keyFiltersOf(root: JsonObject): number {
  if (hasBranches(root) || root.patternProperties || isObject(root.additionalProperties))
    return (KeyFilter.All << KeyFilter.NoString) | (KeyFilter.All << KeyFilter.OnlyString);
  const properties = root.properties as JsonObject | undefined;
  let filters = 0;
  for (const key in properties) {
    const types = plainTypes(properties[key]);
    const bit = 1 << ((key.length + key.charCodeAt(0) + key.charCodeAt(key.length - 1)) % KeyFilter.Bits);
    if (!(types & Type.String)) filters |= bit << KeyFilter.NoString;
    if (!(types & ~Type.String)) filters |= bit << KeyFilter.OnlyString;
  }
  return filters;
}

/** A call's way through its tool's schema. Depth 1 is the arguments' own. */
export class SchemaPath {
  /** By depth, the schema of the open container, and the keys given in it. */
  private readonly containers: unknown[];
  private readonly given: Set<string>[] = [];
  /** By depth, how many members the open container has had. */
  private readonly counts: number[] = [];
  private filters: number | undefined = undefined;

  constructor(private readonly reader: SchemaReader) {
    this.containers = [undefined, reader.root];
  }

  /** Starts another call of the same tool. */
  restart(): void {
    // Setting a length is slow, and most calls in JSON have entered no key.
    if (this.given.length === 0) return;
    this.given.length = 0;
    this.containers.length = 2;
  }

  /** Notes that a key or item is given at `depth`, and returns its types. */
  enter(depth: number, key: string, isItem: boolean): number {
    const container = this.containers[depth];
    const index = this.counts[depth] ?? 0;
    const schema = isItem ? this.reader.item(container, index) : this.reader.value(container, key);
    this.counts[depth] = index + 1;
    this.counts[depth + 1] = 0;
    this.containers[depth + 1] = schema;
    if (this.given.length > depth + 1) this.given.length = depth + 1;
    this.given[depth] ??= new Set();
    this.given[depth].add(key);
    return this.reader.types(schema) || Type.Any;
  }

  /** Whether the tool declares the key, and the call has not yet given it. */
  awaits(depth: number, key: string): boolean {
    return !this.given[depth]?.has(key) && this.reader.declares(this.containers[depth], key);
  }

  /** Whether the key is one of the tool's parameters. */
  declares(key: string): boolean {
    return this.reader.declares(this.reader.root, key);
  }

  get keyFilters(): number {
    this.filters ??= keyFiltersOf(this.reader.root);
    return this.filters;
  }

  get declaresParameters(): boolean {
    return this.reader.outline(this.reader.root).declared.size > 0;
  }

  /** Whether the schema says in so many words that it takes keys which it does not declare. */
  get takesMoreKeys(): boolean {
    return this.reader.outline(this.reader.root).takesMoreKeys;
  }
}

/** The schemas of the tools that one stream has called. Each is read once, and what is wrong with it is reported once. */
export class ToolSchemas {
  private readonly paths = new Map<unknown, SchemaPath | undefined>();

  constructor(
    private readonly mostSteps: number,
    private readonly warn: (warning: Warning) => void,
  ) {}

  /** The path for a new call, if its tool has a schema that can be read. */
  startCall(tool: Tool): SchemaPath | undefined {
    if (tool.schema === undefined) return undefined;
    if (!this.paths.has(tool.definition)) this.paths.set(tool.definition, this.read(tool));
    const path = this.paths.get(tool.definition);
    path?.restart();
    return path;
  }

  private read(tool: Tool): SchemaPath | undefined {
    const schema = schemaOf(tool);
    if (!schema) {
      this.warn(unreadableSchema(tool.ownName));
      return undefined;
    }
    let reported = false;
    const onTooDeep = (): void => {
      if (reported) return;
      reported = true;
      const message = `The schema of the tool ${describe(tool.ownName)} is deeper than limits.schemaDepth, so part of it is not read.`;
      this.warn({ code: "limit", message });
    };
    return new SchemaPath(new SchemaReader(schema, this.mostSteps, onTooDeep));
  }
}
