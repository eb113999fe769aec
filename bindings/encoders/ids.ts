const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

export function randomId(prefix: string, length = 24): string {
  let id = prefix;
  for (const byte of crypto.getRandomValues(new Uint8Array(length))) id += ALPHABET.charAt(byte % ALPHABET.length);
  return id;
}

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
