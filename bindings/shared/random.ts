/** Random ids. */
const ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const POOL_BYTES = 2048;

// Filled on first use, since some runtimes refuse random values at start-up.
let pool: Uint8Array<ArrayBuffer> | undefined;
let used = POOL_BYTES;

/** `prefix`, then `length` random letters and digits. */
export function randomId(prefix: string, length = 24): string {
  pool ??= new Uint8Array(POOL_BYTES);
  const codes: number[] = [];
  while (codes.length < length) {
    if (used === POOL_BYTES) {
      crypto.getRandomValues(pool);
      used = 0;
    }
    const choice = (pool[used++] as number) & 63;
    if (choice < ALPHABET.length) codes.push(ALPHABET.charCodeAt(choice));
  }
  return prefix + String.fromCharCode.apply(null, codes);
}
