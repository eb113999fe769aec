// The tools that the workloads call, in the OpenAI Chat shape.

const tool = (name, properties) => ({
  type: "function",
  function: { name, description: `Runs ${name}.`, parameters: { type: "object", properties } },
});
const [string, integer] = [{ type: "string" }, { type: "integer" }];

export const TOOLS = [
  tool("get_weather", { city: string, days: integer }),
  tool("write_file", { path: string, content: string }),
];

/** The tools that get called come last, where a search finds them latest. */
export const FIFTY_TOOLS = [
  ...Array.from({ length: 50 - TOOLS.length }, (_, n) => tool(`search_source_${n}`, { query: string, limit: integer })),
  ...TOOLS,
];
