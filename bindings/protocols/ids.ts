/** The ids that calls have in a reply. */
import { randomId } from "../shared/random.js";

/** Keeps call ids distinct, within a reply and from the history's: models repeat theirs, and some upstreams send none. */
export class CallIds {
  readonly #taken = new Set<string>();

  constructor(private readonly isUsed?: (id: string) => boolean) {}

  claim(wanted: string): string {
    let id = wanted;
    // Nine letters and digits is the one shape that every service takes back in a history.
    while (id === "" || this.#taken.has(id) || this.isUsed?.(id)) id = randomId("", 9);
    this.#taken.add(id);
    return id;
  }
}
