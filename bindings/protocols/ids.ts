/** The ids that calls have in a reply. */
import { randomId } from "../shared/random.js";

/** Keeps one reply's call ids distinct: models repeat theirs, and some upstreams send none. */
export class CallIds {
  readonly #taken = new Set<string>();

  claim(wanted: string): string {
    let id = wanted;
    // Nine letters and digits is the one shape that every service takes back in a history.
    while (id === "" || this.#taken.has(id)) id = randomId("", 9);
    this.#taken.add(id);
    return id;
  }
}
