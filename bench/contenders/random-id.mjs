// Ids of 24 random characters for the plain contenders, drawn in bulk as toolsift's are.
const LENGTH = 24;
let pool = "";
let used = 0;

export function randomId(prefix) {
  if (used === pool.length)
    [pool, used] = [btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(3600)))), 0];
  used += LENGTH;
  return prefix + pool.slice(used - LENGTH, used);
}
