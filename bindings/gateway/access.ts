/** Who may use the gateway: the holder of its key, and no web page but those that were named. */
import { Refusal } from "../shared/errors.js";
import type { ClientRequest } from "./exchange.js";

/**
 * Refuses a request that a browser made for a page, unless the page's origin is allowed. Returns the headers that let
 * an allowed page read the reply. An origin that equals the gateway's own proves nothing: a page can point its own
 * host name at 127.0.0.1.
 */
export function checkOrigin({ headers }: ClientRequest, allowed: readonly string[]): Record<string, string> {
  const origin = headers.get("origin");
  if (origin !== null && allowed.includes(origin))
    return { "access-control-allow-origin": origin, "access-control-expose-headers": "*", vary: "origin" };
  // An image or a script is fetched with no origin, but says where it comes from.
  if (origin !== null || /^(cross|same)-site$/.test(headers.get("sec-fetch-site") ?? ""))
    throw new Refusal(
      403,
      "This web page's origin may not use the gateway. Name it in allowedOrigins (--allow-origin).",
    );
  return {};
}

/** Answers a browser that asks whether a page may send a request. `checkOrigin` has passed the page. */
export function preflight({ headers }: ClientRequest): Response {
  return new Response(null, {
    status: 204,
    headers: {
      "access-control-allow-methods": "GET, POST",
      "access-control-allow-headers": headers.get("access-control-request-headers") ?? "",
    },
  });
}

/** Takes the key as OpenAI's clients or Anthropic's send it. */
export async function checkKey({ headers }: ClientRequest, key: string): Promise<void> {
  const bearer = /^Bearer +(.*)$/i.exec(headers.get("authorization") ?? "")?.[1];
  const [wanted, ...given] = await Promise.all([digest(key), digest(bearer), digest(headers.get("x-api-key"))]);
  if (given.filter((each) => isEqual(each, wanted)).length > 0) return;
  throw new Refusal(401, "The API key is missing or wrong.", { headers: { "www-authenticate": "Bearer" } });
}

async function digest(text: string | null | undefined): Promise<Uint8Array> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text ?? "")));
}

/** Digests have one length, and every byte is compared, so the time says nothing of the key. */
function isEqual(a: Uint8Array, b: Uint8Array): boolean {
  return a.reduce((difference, byte, index) => difference | (byte ^ (b[index] ?? 0)), 0) === 0;
}
