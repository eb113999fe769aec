// The gateway as a client's `fetch`: Anthropic's client talks to an open model, with no server between them.
import Anthropic from "@anthropic-ai/sdk";
import { createGateway } from "toolsift/gateway";

const { UPSTREAM = "http://127.0.0.1:8080", MODEL = "Qwen/Qwen3-8B" } = process.env;

const client = new Anthropic({ apiKey: "unused", fetch: createGateway({ upstream: UPSTREAM }).fetch });

const { content } = await client.messages.create({
  model: MODEL,
  max_tokens: 1024,
  messages: [{ role: "user", content: process.argv[2] ?? "What day of the week is 1 March 2030?" }],
  tools: [{ name: "weekday", input_schema: { type: "object", properties: { date: { type: "string" } } } }],
});
for (const block of content)
  console.log(`[${block.type}]`, block.text ?? block.thinking ?? JSON.stringify(block.input));
