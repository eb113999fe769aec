/** Gives each variable a place while a template is compiled, so that running it looks up no names. */

/** The variables of a running template or macro. Place 0 holds the frame in which the macro was defined. */
export type Frame = unknown[];

/** A compiled piece of a template. */
export type Code<T = unknown> = (frame: Frame) => T;

/** The template, a macro, or the body of a loop or block within either. An `if` has no scope of its own. */
export class Scope {
  readonly places = new Map<string, number>();
  /** The names of this scope that were read. */
  readonly used = new Set<string>();
  /** The nodes compiled since this was last reset: what running them costs. */
  steps = 0;

  /** Scopes share a frame unless one is a macro's. */
  readonly frame: { size: number };
  readonly isInLoop: boolean;

  constructor(
    private readonly outer?: Scope,
    kind?: "macro" | "loop" | "block",
  ) {
    this.frame = outer && kind !== "macro" ? outer.frame : { size: 1 };
    this.isInLoop = kind === "loop" || (kind === "block" && outer?.isInLoop === true);
  }

  declare(name: string): number {
    const place = this.places.get(name) ?? this.frame.size++;
    this.places.set(name, place);
    return place;
  }

  /** A name that no scope declares is one of the template's variables. */
  reader(name: string): Code {
    let [scope, depth]: [Scope, number] = [this, 0];
    for (; scope.outer && !scope.places.has(name); scope = scope.outer) if (scope.outer.frame !== scope.frame) depth++;
    const place = scope.declare(name);
    scope.used.add(name);
    if (depth === 0) return (frame) => frame[place];
    return (frame) => {
      let holder = frame;
      for (let left = depth; left > 0; left--) holder = holder[0] as Frame;
      return holder[place];
    };
  }
}
