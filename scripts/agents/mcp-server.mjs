// An MCP server on standard input and output, with one tool. It says which type of value it was given.
import { createInterface } from "node:readline";

const inputSchema = { type: "object", properties: { zip: { type: "string" } }, required: ["zip"] };

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "demo", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "lookup", description: "Finds a city.", inputSchema, annotations: { readOnlyHint: true } }],
  }),
  "tools/call": ({ arguments: { zip } }) => ({
    content: [{ type: "text", text: `The ${typeof zip} ${zip} is Berlin` }],
  }),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: RESULTS[method]?.(params) ?? {} }));
}
