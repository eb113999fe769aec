/** One JSON stream in the core: copies deltas in, and gives the changes that they make, one at a time. */
import type { Dialect } from "../../../assembly/abi/dialect.js";
import { type Change, DifferWord, KeySlot } from "../../../assembly/abi/differ.js";
import type { Ending } from "../../../assembly/abi/options.js";
import { currentInstance, type Instance } from "./instance.js";

/** The string of each key that an instance remembers. */
const keysByInstance = /* @__PURE__ */ new WeakMap<Instance, string[]>();

export class CoreDiffer {
  private readonly instance = currentInstance();
  private readonly exports = this.instance.exports;
  private readonly address: number;
  /** By the slot that `Change.Key` and `Change.KnownKey` name. */
  readonly knownKeys: string[] = keysByInstance.get(this.instance) ?? Array(KeySlot.Count).fill("");

  constructor(dialect: Dialect, nesting: number) {
    const { instance } = this;
    keysByInstance.set(instance, this.knownKeys);
    try {
      this.address = instance.created(this.exports.createDiffer(dialect, nesting));
    } catch (error) {
      throw instance.explain(error);
    }
  }

  /** This and the next two return the first change. A text or byte chunk has 1 to `Size.Input / 2` elements. */
  pushText(text: string): Change {
    const units = this.instance.inputUnits;
    for (let at = 0; at < text.length; at++) units[at] = text.charCodeAt(at);
    return this.refreshed(this.exports.differUnits(this.address, text.length));
  }

  pushBytes(bytes: Uint8Array): Change {
    this.instance.inputBytes.set(bytes);
    return this.refreshed(this.exports.differBytes(this.address, bytes.length));
  }

  end(ending: Ending): Change {
    return this.refreshed(this.exports.differEnd(this.address, ending));
  }

  next(): Change {
    return this.refreshed(this.exports.differNext(this.address));
  }

  word(index: DifferWord): number {
    return (this.instance.words[(this.address >>> 2) + index] as number) >>> 0;
  }

  /** The latest change's text. */
  text(): string {
    return this.instance.text(this.word(DifferWord.Text) >>> 1, this.word(DifferWord.Length));
  }

  /** What `read` makes of the units of that text, with no string in between. */
  readUnits<T>(read: (units: Uint16Array, start: number, length: number) => T): T {
    return read(this.instance.units, this.word(DifferWord.Text) >>> 1, this.word(DifferWord.Length));
  }

  /** What to throw for an error from one of the methods above. */
  explain(error: unknown): unknown {
    return this.instance.explain(error);
  }

  free(): void {
    this.exports.freeDiffer(this.address);
  }

  private refreshed(change: Change): Change {
    this.instance.refresh();
    return change;
  }
}
