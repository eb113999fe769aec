/** Reads a request's body as a JSON object, and stops reading as soon as it passes a limit. */
import { badRequest, Refusal } from "../shared/errors.js";
import { isObject, type JsonObject } from "../shared/json.js";
import type { ClientRequest } from "./exchange.js";
import { checkJson, checkLists, type GatewayLimits } from "./limits.js";

/** `text` is what `body` was parsed from. It has the client's own spelling of numbers. */
export async function readBody(
  request: ClientRequest,
  limits: GatewayLimits,
): Promise<{ body: JsonObject; text: string }> {
  const encoding = request.headers.get("content-encoding") ?? "identity";
  if (encoding !== "identity") throw new Refusal(415, "The body has a content-encoding. Send it uncompressed.");
  const text = await readText(request, limits);
  await pauseIfLong(text);
  checkJson([text], "The body", limits);
  await pauseIfLong(text);
  const body = parseJson(text);
  await pauseIfLong(text);
  if (!isObject(body)) throw badRequest("", "The body must be a JSON object.");
  checkLists(body, limits);
  return { body, text };
}

/** Each step on a body shorter than this takes a few milliseconds at most. */
const LONG_BODY = 256 * 1024;

/** Lets other replies' tokens through, between two steps on a body. */
export const pauseIfLong = (text: string): Promise<void> | undefined =>
  text.length < LONG_BODY ? undefined : new Promise((resume) => setTimeout(resume));

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The engine's message quotes the body, which must stay out of logs.
    const place = /at position \d+/.exec(String(error));
    throw badRequest("", `The body is not valid JSON${place ? `, ${place}` : ""}.`);
  }
}

async function readText({ body, headers }: ClientRequest, { bodyBytes, bodyTimeout }: GatewayLimits): Promise<string> {
  const tooLarge = () => new Refusal(413, `The body is larger than the limit, ${bodyBytes} bytes.`);
  if (Number(headers.get("content-length")) > bodyBytes) throw tooLarge();
  if (!body) return "";

  const reader = body.getReader();
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let refusal: Refusal | undefined;
  const refuse = (reason: Refusal) => {
    refusal = reason;
    reader.cancel().catch(() => {});
  };
  const timer = setTimeout(() => refuse(new Refusal(408, `The body took over ${bodyTimeout} ms.`)), bodyTimeout);
  let text = "";
  let size = 0;
  try {
    for (let step = await reader.read(); !step.done; step = await reader.read()) {
      size += step.value.length;
      if (size > bodyBytes) refuse(tooLarge());
      else text += decoder.decode(step.value, { stream: true });
    }
    if (!refusal) return text + decoder.decode();
  } catch {
    refuse(new Refusal(400, "The body broke off, or is not UTF-8."));
  } finally {
    clearTimeout(timer);
  }
  throw refusal;
}
