/** Builds a value in place, and gives each change as a patch. Only open containers and the open string change. */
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

/** Past this depth a path is built only when it is read. Else a few bytes of input could cost kilobytes. */
const DEEPEST_BUILT_PATH = 64;
const LONGEST_LOOSE_STRING = 65_536;
const PIECES_PER_BLOCK = 512;
/** V8 keeps a wider object as a hash table. */
const WIDEST_SPREAD = 19;

export class Builder {
  private readonly top: JsonValue[] = [];
  private frame = frameOf(this.top, undefined, 0, []);
  /** The key and path of the latest value. */
  key: Key = 0;
  private path = this.frame.path;
  private string = "";
  /** A long string's start, and the pieces since. */
  private blocks = "";
  private pieces: string[] | undefined;
  private latestSnapshot: JsonValue | undefined;

  get value(): JsonValue | undefined {
    return this.top[0];
  }

  get depth(): number {
    return this.frame.depth;
  }

  /** How many items of arrays, and members of objects, a snapshot would copy. */
  get snapshotSize(): { items: number; members: number } {
    const size = { items: 0, members: 0 };
    for (let frame = this.frame; frame.parent; frame = frame.parent)
      if (frame.isArray) size.items += frame.size;
      else size.members += frame.size;
    return size;
  }

  snapshot(): JsonValue | undefined {
    if (this.latestSnapshot !== undefined) return this.latestSnapshot;
    let copy: JsonValue | undefined;
    let key: Key = 0;
    for (let frame = this.frame; frame.parent; frame = frame.parent) {
      const outer = copyOf(frame);
      if (copy) outer[key] = copy;
      copy = outer;
      key = frame.key;
    }
    this.latestSnapshot = copy ?? this.value;
    return this.latestSnapshot;
  }

  /** `shown` is the patch's own copy of a value that will change. */
  add(value: JsonValue, shown = value): JsonPatch {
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
    return this.changed({ op: "add", path: this.path, value: shown });
  }

  open(isArray: boolean): JsonPatch {
    const members = isArray ? [] : {};
    const patch = this.add(members, isArray ? [] : {});
    this.frame = frameOf(members, this.frame, this.key, this.path);
    return patch;
  }

  close(): JsonPatch {
    const { frame } = this;
    this.frame = frame.parent as Frame;
    this.key = frame.key;
    this.path = frame.path;
    return this.settle();
  }

  beginString(text: string): JsonPatch {
    this.string = text;
    this.pieces = undefined;
    return this.add(text);
  }

  append(text: string): JsonPatch {
    this.string += text;
    if (this.string.length > LONGEST_LOOSE_STRING) this.compact(text);
    this.frame.members[this.key] = this.string;
    return this.changed({ op: "append", path: this.path, text });
  }

  settle(): JsonPatch {
    return this.changed({ op: "done", path: this.path });
  }

  /** Engines keep a node for each `+=`. Joining them spares the collector, which else triples a token's cost at 4 MB. */
  private compact(text: string): void {
    if (this.pieces) {
      if (this.pieces.push(text) < PIECES_PER_BLOCK) return;
      this.string = this.blocks + this.pieces.join("");
    }
    this.blocks = this.string;
    this.pieces = [];
  }

  private changed(patch: JsonPatch): JsonPatch {
    this.latestSnapshot = undefined;
    if (this.frame.depth > DEEPEST_BUILT_PATH) deferPath(patch, this.frame, this.key);
    return patch;
  }
}

const frameOf = (members: object, parent: Frame | undefined, key: Key, path: JsonPath): Frame => ({
  members: members as Members,
  parent,
  key,
  path,
  depth: parent ? parent.depth + 1 : 0,
  isArray: Array.isArray(members),
  size: 0,
});

function copyOf({ members, size }: Frame): Members {
  if (Array.isArray(members)) return members.slice() as unknown as Members;
  if (size <= WIDEST_SPREAD) return { ...members };
  // Four times as fast as a spread at this width. With no prototype yet, `__proto__` is an ordinary key.
  const copy: Members = Object.create(null);
  for (const key of Object.keys(members)) copy[key] = members[key] as JsonValue;
  return Object.setPrototypeOf(copy, Object.prototype);
}

/** A spread takes several times as long as the loop, and literals save another 3% on small objects. */
function extend(path: JsonPath, key: Key): JsonPath {
  if (path.length === 1) return [path[0] as Key, key];
  if (path.length === 2) return [path[0] as Key, path[1] as Key, key];
  const longer = new Array<Key>(path.length + 1);
  for (let at = 0; at < path.length; at++) longer[at] = path[at] as Key;
  longer[path.length] = key;
  return longer;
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
