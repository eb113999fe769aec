/** The answers that are made from a whole reply of the model's: a compacted history, and a warmed cache. */
import type { Conversation } from "../protocols/conversation.js";
import { messageOf } from "../protocols/history.js";
import { toEncryptedContent } from "../protocols/responses/encrypted-content.js";
import type { Protocol } from "../protocols/wires.js";
import { respond } from "../reply/respond.js";
import { Refusal } from "../shared/errors.js";
import { isObject, type JsonObject } from "../shared/json.js";
import { randomId } from "../shared/random.js";
import type { Exchange } from "./exchange.js";
import { generate } from "./generate.js";

async function wholeReply(protocol: Protocol, body: JsonObject, conversation: Conversation, exchange: Exchange) {
  const answer = await generate(protocol, body, { ...conversation, stream: false }, exchange);
  if (answer instanceof Response) return answer;
  return respond(exchange.upstream.send(answer.request, exchange.request.signal), answer.options);
}

const SUMMARY_REQUEST =
  "This conversation is about to be replaced by a summary, from which you will carry on. Write that summary now, " +
  "and call no tool. Say what was asked, what has been done and found, and what is left to do. Keep names, paths " +
  "and figures exact.";

/** What the user and the client's developer said stays word for word, as it does at OpenAI. */
const isKept = (item: unknown) => isObject(item) && /^(user|developer|system)$/.test(String(item.role));

/** `/responses/compact`. The summary travels in its item, so nothing is stored. */
export async function compact(body: JsonObject, conversation: Conversation, exchange: Exchange): Promise<Response> {
  const messages = [...conversation.messages, messageOf("user", [SUMMARY_REQUEST])];
  const asking: Conversation = { ...conversation, messages, continues: false, toolChoice: { mode: "none" } };
  const reply = await wholeReply("openai-responses", body, { ...asking, answerSchema: undefined }, exchange);
  if (!reply.ok) return reply;
  const { id, created_at, status, output_text: summary, usage } = (await reply.json()) as JsonObject;
  // The client drops its history for this, so half a summary would lose the rest in silence.
  if (status !== "completed" || typeof summary !== "string" || summary.trim() === "")
    throw new Refusal(502, "The model did not finish a summary. Compact while the context still has room for one.");
  const input = Array.isArray(body.input) ? body.input : [{ role: "user", content: body.input ?? "" }];
  const kept = input.filter(isKept).map((item: JsonObject) => ({
    type: "message",
    id: randomId("msg_"),
    status: "completed",
    ...item,
    ...(typeof item.content === "string" && { content: [{ type: "input_text", text: item.content }] }),
  }));
  const item = { type: "compaction", id: randomId("cmp_"), encrypted_content: toEncryptedContent(summary.trim()) };
  return Response.json({ id, object: "response.compaction", created_at, output: [...kept, item], usage });
}

/** Anthropic's `max_tokens: 0`. The one token that the server was asked for is left out. */
export async function warmCache(body: JsonObject, conversation: Conversation, exchange: Exchange): Promise<Response> {
  const reply = await wholeReply("anthropic", body, conversation, exchange);
  if (!reply.ok) return reply;
  const message = (await reply.json()) as JsonObject;
  return Response.json({ ...message, content: [], stop_reason: "max_tokens", stop_sequence: null });
}
