import { z } from "zod";

/** A fault of the client's, with the status to answer it. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const message = z.looseObject({
  role: z.string(),
  content: z.union([z.string(), z.array(z.object({ type: z.literal("text"), text: z.string() }))]).nullish(),
  tool_calls: z.array(z.looseObject({ function: z.object({ name: z.string(), arguments: z.string() }) })).nullish(),
});

const chatRequest = z.object({
  model: z.string(),
  messages: z.array(message).min(1),
  // Not parsed further here, which would reorder the keys that the model reads.
  tools: z.array(z.record(z.string(), z.unknown())).nullish(),
  // Forcing a call takes constrained decoding, which a parser cannot do.
  tool_choice: z.enum(["auto", "none"]).nullish(),
  n: z.literal(1).nullish(),
  stream: z.boolean().nullish(),
  max_tokens: z.int().positive().nullish(),
  max_completion_tokens: z.int().positive().nullish(),
  temperature: z.number().nullish(),
  top_p: z.number().nullish(),
  seed: z.int().nullish(),
  stop: z.union([z.string(), z.array(z.string())]).nullish(),
});

async function readJson(request, maxBytes) {
  const chunks = [];
  let size = 0;
  // The connection has to outlive this loop, to carry a refusal.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBytes) throw new Refusal(413, `The request is larger than ${maxBytes} bytes.`);
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch (error) {
    throw new Refusal(400, `The body is not JSON: ${error.message}`);
  }
}

/** Reads a Chat Completions request of at most `maxBytes`, or throws a `Refusal`. */
export async function readChatRequest(request, maxBytes) {
  if (request.method !== "POST" || request.url !== "/v1/chat/completions")
    throw new Refusal(404, "Only POST /v1/chat/completions is served.");
  const { data, error } = chatRequest.safeParse(await readJson(request, maxBytes));
  if (error) throw new Refusal(400, z.prettifyError(error));
  return data;
}
