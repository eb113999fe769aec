/** Random ids. Letters are drawn in bulk, so that an id costs only a slice. */
const ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const POOL_BYTES = 4096;

// Filled on first use, since some runtimes refuse random values at start-up.
let pool = "";
let used = 0;

/** Random letters and digits, each as likely as any other. */
function draw(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(POOL_BYTES));
  let count = 0;
  for (let at = 0; at < POOL_BYTES; at++) {
    const choice = (bytes[at] as number) & 63;
    if (choice < ALPHABET.length) bytes[count++] = ALPHABET.charCodeAt(choice);
  }
  return new TextDecoder().decode(bytes.subarray(0, count));
}

/** `prefix`, then `length` random letters and digits. */
export function randomId(prefix: string, length = 24): string {
  while (used + length > pool.length) {
    pool = pool.slice(used) + draw();
    used = 0;
  }
  used += length;
  return prefix + pool.slice(used - length, used);
}
