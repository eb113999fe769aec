/** Builds a value in place, and notes each change as a patch. Only open containers and the open string change. */
import type { JsonPatch, JsonPath, JsonValue } from "./types.js";

type Key = string | number;
type Members = Record<Key, JsonValue>;

/** An open array or object. The outermost holds the top-level value, as an array of one. */
interface Frame {
  readonly members: Members;
  readonly parent: Frame | undefined;
  /** Its key in `parent`. */
  readonly key: Key;
  readonly path: JsonPath;
  readonly depth: number;
  readonly isArray: boolean;
  size: number;
}

/** Below this depth a path is built only when it is read. Else a few bytes of input could cost kilobytes. */
const DEEPEST_BUILT_PATH = 16;

export class Builder {
  private readonly top: JsonValue[] = [];
  private frame: Frame = openFrame(this.top, undefined, 0, []);
  /** The key and path of the latest value. */
  protected key: Key = 0;
  private path: JsonPath = [];
  private string = "";
  private patches: JsonPatch[] | undefined;
  private latestSnapshot: JsonValue | undefined;

  get value(): JsonValue | undefined {
    return this.top[0];
  }

  /** How many members a snapshot would copy. */
  get openMembers(): number {
    let count = 0;
    for (let frame = this.frame; frame.parent; frame = frame.parent) count += frame.size;
    return count;
  }

  protected get isNested(): boolean {
    return this.frame.depth > 0;
  }

  snapshot(): JsonValue | undefined {
    if (this.latestSnapshot !== undefined) return this.latestSnapshot;
    let copy: JsonValue | undefined;
    let key: Key = 0;
    for (let frame = this.frame; frame.parent; frame = frame.parent) {
      const { members } = frame;
      const outer = (Array.isArray(members) ? members.slice() : { ...members }) as Members;
      if (copy) outer[key] = copy;
      copy = outer;
      key = frame.key;
    }
    this.latestSnapshot = copy ?? this.value;
    return this.latestSnapshot;
  }

  protected open(isArray: boolean): void {
    const members = isArray ? [] : {};
    this.add(members, isArray ? [] : {});
    this.frame = openFrame(members, this.frame, this.key, this.path);
  }

  protected close(): void {
    const { frame } = this;
    this.frame = frame.parent as Frame;
    this.key = frame.key;
    this.path = frame.path;
    this.settle();
  }

  protected addScalar(value: JsonValue): void {
    this.add(value, value);
    this.settle();
  }

  protected beginString(text: string): void {
    this.string = text;
    this.add(text, text);
  }

  protected append(text: string): void {
    this.string += text;
    this.frame.members[this.key] = this.string;
    this.note({ op: "append", path: this.path, text });
  }

  protected settle(): void {
    this.note({ op: "done", path: this.path });
  }

  protected takePatches(): JsonPatch[] {
    const { patches } = this;
    if (patches === undefined) return [];
    this.patches = this.latestSnapshot = undefined;
    return patches;
  }

  /** `shown` is the patch's own, since a live container will change. */
  private add(value: JsonValue, shown: JsonValue): void {
    const { frame } = this;
    const { members, depth } = frame;
    if (frame.isArray) {
      this.key = frame.size;
      (members as unknown as JsonValue[]).push(value);
    } else if (this.key === "__proto__")
      Object.defineProperty(members, this.key, { value, writable: true, enumerable: true, configurable: true });
    else members[this.key] = value;
    frame.size++;
    if (depth > 0 && depth <= DEEPEST_BUILT_PATH) this.path = extend(frame.path, this.key);
    this.note({ op: "add", path: this.path, value: shown });
  }

  private note(patch: JsonPatch): void {
    if (this.frame.depth > DEEPEST_BUILT_PATH) deferPath(patch, this.frame, this.key);
    if (this.patches === undefined) this.patches = [patch];
    else this.patches.push(patch);
  }
}

const openFrame = (members: object, parent: Frame | undefined, key: Key, path: JsonPath): Frame => ({
  members: members as Members,
  parent,
  key,
  path,
  depth: parent ? parent.depth + 1 : 0,
  isArray: Array.isArray(members),
  size: 0,
});

function extend(path: JsonPath, key: Key): JsonPath {
  return [...path, key];
}

function deferPath(patch: JsonPatch, innermost: Frame, key: Key): void {
  let path: Key[] | undefined;
  const get = (): JsonPath => {
    if (path) return path;
    path = [key];
    for (let frame = innermost; frame.depth > 1; frame = frame.parent as Frame) path.push(frame.key);
    return path.reverse();
  };
  Object.defineProperty(patch, "path", { get });
}
