/** The ids that calls have in a reply. */
import { isObject } from "../shared/json.js";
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

/** The ids of the calls in a request's history, in any of the three protocols. */
export function callIdsIn(history: unknown): Set<string> {
  const objectsIn = (list: unknown) => (Array.isArray(list) ? list.filter(isObject) : []);
  const ids = objectsIn(history).flatMap(({ call_id, tool_calls, content }) => [
    call_id,
    ...objectsIn(tool_calls ?? content).map(({ id }) => id),
  ]);
  return new Set(ids.filter((id) => typeof id === "string"));
}

export const callIdsOf = (request: unknown): Set<string> =>
  callIdsIn(isObject(request) && (request.input ?? request.messages));
