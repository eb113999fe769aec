/** Follows a schema's `$ref` within that schema: by pointer, by `$id` or by `$anchor`. Nothing is fetched. */
import type { JsonObject } from "../shared/json.js";

/** A pointer also steps through lists, as in `#/anyOf/0`. */
const isContainer = (value: unknown): value is JsonObject => typeof value === "object" && value !== null;

export class References {
  private readonly targets = new Map<string, unknown>();
  private named: Map<string, JsonObject> | undefined;

  constructor(private readonly root: JsonObject) {}

  /** What `ref` points to, or `undefined`. Each is looked up once. */
  target(ref: string): unknown {
    if (!this.targets.has(ref)) this.targets.set(ref, this.find(ref));
    return this.targets.get(ref);
  }

  private find(ref: string): unknown {
    const [id = "", fragment = ""] = ref.split("#", 2);
    const [anchor, ...steps] = fragment.split("/");
    let target: unknown = anchor ? this.byName(`#${anchor}`) : id ? this.byName(id) : this.root;
    for (const step of steps) {
      if (!isContainer(target)) return undefined;
      const key = unescapeStep(step);
      target = Object.hasOwn(target, key) ? target[key] : undefined;
    }
    return target;
  }

  private byName(name: string): JsonObject | undefined {
    if (!this.named) {
      this.named = new Map();
      // A set's loop also visits what is added to it, so this walks the whole schema.
      const parts = new Set([this.root]);
      for (const part of parts) {
        if (typeof part.$id === "string") this.named.set(this.absolute(part.$id), part);
        if (typeof part.$anchor === "string") this.named.set(this.absolute(`#${part.$anchor}`), part);
        for (const value of Object.values(part)) if (isContainer(value)) parts.add(value);
      }
    }
    return this.named.get(this.absolute(name));
  }

  /** Under the root `https://a.example/order`, `zip` and `https://a.example/zip` are one name. */
  private absolute(name: string): string {
    const base = String(this.root.$id);
    return (URL.canParse(name, base) ? new URL(name, base).href : name).replace(/#$/, "");
  }
}

function unescapeStep(step: string): string {
  const unTilde = (text: string) => text.replaceAll("~1", "/").replaceAll("~0", "~");
  try {
    return unTilde(decodeURIComponent(step));
  } catch {
    return unTilde(step);
  }
}
