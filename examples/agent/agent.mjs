// An AI SDK agent, on a chat server that leaves the model's markup in its text.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { stepCountIs, ToolLoopAgent, tool, wrapLanguageModel } from "ai";
import { detectFormat } from "toolsift";
import { toolsiftMiddleware } from "toolsift/ai-sdk";
import { z } from "zod";

const { BASE_URL = "http://127.0.0.1:8080/v1", MODEL = "Qwen/Qwen3-Coder-30B-A3B-Instruct" } = process.env;
const prompt = process.argv[2] ?? "What date is 45 days after 1 March 2030?";

const format = process.env.FORMAT ?? detectFormat({ model: MODEL });
if (!format) {
  console.error(`The format of ${MODEL} is not known. Name one in FORMAT.`);
  process.exit(1);
}

const DAY_MS = 24 * 60 * 60 * 1000;

const agent = new ToolLoopAgent({
  model: wrapLanguageModel({
    model: createOpenAICompatible({ name: "local", baseURL: BASE_URL })(MODEL),
    middleware: toolsiftMiddleware({ format }),
  }),
  tools: {
    add_days: tool({
      description: "The date that is some days after another.",
      inputSchema: z.object({ date: z.iso.date(), days: z.int() }),
      execute: ({ date, days }) => new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10),
    }),
  },
  stopWhen: stepCountIs(5),
});

const { fullStream } = await agent.stream({ prompt });
for await (const part of fullStream) {
  if (part.type === "reasoning-start") process.stdout.write("[reasoning] ");
  if (part.type === "reasoning-delta" || part.type === "text-delta") process.stdout.write(part.text);
  if (part.type === "reasoning-end" || part.type === "text-end") process.stdout.write("\n");
  if (part.type === "tool-call") console.log(`[call] ${part.toolName} ${JSON.stringify(part.input)}`);
  if (part.type === "tool-result") console.log(`[result] ${part.output}`);
  if (part.type === "tool-error") console.log(`[failed] ${part.error}`);
  // The SDK has printed it.
  if (part.type === "error") process.exitCode = 1;
}
