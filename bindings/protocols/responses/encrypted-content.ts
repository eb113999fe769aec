/**
 * A reasoning item's `encrypted_content`. A client that stores nothing on the server sends reasoning back only if it
 * has this field. The text is encoded, not encrypted: the same item shows it in the clear.
 */
import { bytesOf } from "../attachments.js";

const PREFIX = "toolsift:";

export function toEncryptedContent(reasoning: string): string {
  const bytes = new TextEncoder().encode(reasoning);
  // ASCII is its own UTF-8.
  if (bytes.length === reasoning.length) return PREFIX + btoa(reasoning);
  let binary = "";
  for (let at = 0; at < bytes.length; at += 4096)
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 4096));
  return PREFIX + btoa(binary);
}

/** The reasoning in it, or `undefined` if another service wrote it or it is damaged. */
export function fromEncryptedContent(content: string): string | undefined {
  if (!content.startsWith(PREFIX)) return undefined;
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytesOf(content.slice(PREFIX.length)));
  } catch {
    return undefined;
  }
}
