// What an open stream holds while it waits for its next token: JavaScript heap and WASM memory.
import { probe } from "../probes/run.mjs";

const STATES = {
  new: { format: "hermes", opening: [] },
  "in prose": { format: "hermes", opening: ["The", " cache", " keeps"], lastEvent: "text" },
  "in a JSON argument": {
    format: "hermes",
    opening: ["<tool_call>", '\n{"name": "get_weather", ', '"arguments": {"city": "', "San"],
    lastEvent: "tool-call-delta",
  },
  "in a tagged argument": {
    format: "qwen3_coder",
    opening: ["<tool_call>", "\n<function=get_weather>\n", "<parameter=city>\n", "San"],
    lastEvent: "tool-call-delta",
  },
};

export default function* idle(context) {
  for (const name of Object.keys(STATES).filter(context.wants)) {
    const { heap, wasm } = probe("idle", STATES[name]);
    yield {
      name,
      unit: "bytes",
      results: { total: { value: heap + wasm }, heap: { value: heap }, WASM: { value: wasm } },
    };
  }
}
