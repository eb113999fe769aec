import { createJsonDiffer } from "toolsift/json";

export const bytesOf = (text) => new TextEncoder().encode(text);

/** Whole, unit by unit, and split in two at each place. */
export function chunkings(input) {
  const units = Array.from({ length: input.length }, (_, at) => input.slice(at, at + 1));
  return [[input], units, ...units.map((_, at) => [input.slice(0, at), input.slice(at)])];
}

const define = (target, key, value) =>
  Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });

/** Rebuilds a value from its patches, and throws on one that breaks the rules. */
export class Replay {
  top = [];
  /** The paths of the values that are not yet done, outermost first. */
  open = [];

  get value() {
    return this.top[0];
  }

  apply(patches) {
    for (const patch of patches) {
      const keys = [0, ...patch.path];
      const key = keys.pop();
      const parent = keys.reduce((value, step) => value[step], this.top);
      const demand = (holds, rule) => {
        if (!holds) throw new Error(`${rule}: ${JSON.stringify(patch)}`);
      };
      demand(Array.isArray(parent) === (typeof key === "number"), "indexes are numbers, and keys are strings");
      const inner = JSON.stringify(patch.op === "add" ? patch.path.slice(0, -1) : patch.path);
      demand(inner === (this.open.at(-1) ?? (patch.op === "add" && "[]")), "only the innermost open value changes");
      if (patch.op === "add") {
        const isContainer = typeof patch.value === "object" && patch.value !== null;
        demand(!isContainer || Object.keys(patch.value).length === 0, "a container begins empty");
        demand(!Array.isArray(parent) || key === parent.length, "items come in order");
        define(parent, key, structuredClone(patch.value));
        this.open.push(JSON.stringify(patch.path));
      } else if (patch.op === "append") {
        demand(typeof parent[key] === "string" && patch.text !== "", "only strings grow, and by something");
        parent[key] += patch.text;
      } else this.open.pop();
    }
  }
}

/** Reads the chunks. `replayed` is what the patches rebuild. */
export function read(chunks, options, reason) {
  const json = createJsonDiffer(options);
  const replay = new Replay();
  for (const chunk of chunks) replay.apply(json.push(chunk));
  const { patches, ...result } = json.finish(reason);
  replay.apply(patches);
  return { ...result, value: json.value, replayed: replay.value, unfinished: replay.open.length };
}
