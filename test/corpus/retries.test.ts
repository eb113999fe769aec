/** Each malformed call that a model was recorded to write, to a listed tool, is asked for again. */
import { parse } from "toolsift";
import { createGateway } from "toolsift/gateway";
import { expect, test } from "vitest";
import { casesIn } from "../support/cases.ts";

const chatTool = (tool) => {
  const { name, parameters, input_schema, inputSchema } = tool.function ?? tool;
  return { type: "function", function: { name, parameters: parameters ?? input_schema ?? inputSchema } };
};

/** The gateway's prompts for a reply that starts as `input`. */
async function promptsFor({ input, finish, options: { format, startInReasoning, reasoningFormat } }, tools) {
  const prompts = [];
  const gateway = createGateway({
    chatTemplate: `{{ messages[0].content }}{{ tools | tojson }}${startInReasoning ? "<think>" : ""}`,
    format,
    reasoningFormat,
    generate: ({ prompt }) => [prompts.push(prompt) === 1 ? input : "", { type: "finish", reason: finish ?? "stop" }],
  });
  const body = JSON.stringify({ messages: [{ role: "user", content: "Hi" }], tools });
  expect((await gateway.fetch("http://gateway/v1/chat/completions", { method: "POST", body })).status).toBe(200);
  return prompts;
}

test.each(["recorded", "conformance/slips"])("%s", async (folder) => {
  const counts = { malformed: 0, "at the token limit": 0, "to an unlisted tool": 0, retried: 0 };
  const missed = [];
  for (const each of casesIn(`../shared/${folder}`)) {
    const { format, startInReasoning, reasoningFormat, tools: given } = each.options;
    const { toolCalls } = parse(
      each.input,
      { format, startInReasoning, reasoningFormat, tools: given },
      each.finish ?? "stop",
    );
    const call = toolCalls.find(({ status }) => status === "malformed");
    if (!call) continue;
    counts.malformed++;
    // Where a recording has no list of tools, the model is taken to have named listed ones.
    const tools = (given ?? [...new Set(toolCalls.map(({ name }) => name))].map((name) => ({ name }))).map(chatTool);
    if (each.finish === "length") counts["at the token limit"]++;
    else if (!tools.some((tool) => tool.function.name === call.name)) counts["to an unlisted tool"]++;
    else if ((await promptsFor(each, tools))[1]?.endsWith(call.name)) counts.retried++;
    else missed.push(`${each.id} ${each.input.slice(0, 300)}`);
  }
  console.log(folder, counts);
  expect(missed).toEqual([]);
  expect(counts.retried).toBeGreaterThan(10);
});
