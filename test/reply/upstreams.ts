/** Upstreams to replay, and the output of the models behind them. */

export const sse = (frame) => `data: ${typeof frame === "string" ? frame : JSON.stringify(frame)}\n\n`;
export const completion = (text, finish_reason = null) => ({ choices: [{ index: 0, text, finish_reason }] });
export const chatDelta = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });

/** A body that gives one piece a read. An `Error` breaks it there, and a promise stalls it. */
export function replay(pieces, init = {}) {
  const state = { reads: 0, cancelled: false };
  const iterator = pieces[Symbol.iterator]();
  const body = new ReadableStream(
    {
      async pull(controller) {
        state.reads++;
        const step = iterator.next();
        const piece = await step.value;
        if (step.done) controller.close();
        else if (piece instanceof Error) controller.error(piece);
        else controller.enqueue(typeof piece === "string" ? new TextEncoder().encode(piece) : piece);
      },
      cancel() {
        state.cancelled = true;
      },
    },
    { highWaterMark: 0 },
  );
  return Object.assign(new Response(body, init), { state });
}

export const stall = () => new Promise(() => {});

export const vllm = (chunks, reason = "stop") =>
  replay([
    ...chunks.map((text) => sse(completion(text))),
    sse(completion("", reason)),
    sse({ choices: [], usage: { prompt_tokens: 11, completion_tokens: 7, total_tokens: 18 } }),
    sse("[DONE]"),
  ]);

export const schema = {
  type: "object",
  properties: { city: { type: "string" }, days: { type: "integer" } },
  required: ["city"],
};

export const tools = ["weather", "time"].map((name) => ({ type: "function", function: { name, parameters: schema } }));

const think = (text) => `<think>${text}</think>`;

/** How some formats of different families write reasoning and a call. */
export const writers = {
  hermes: {
    reasoning: think,
    call: (name, input) => `<tool_call>\n${JSON.stringify({ name, arguments: input })}\n</tool_call>`,
  },
  qwen3_coder: {
    reasoning: think,
    call: (name, input) =>
      `<tool_call>\n<function=${name}>\n${Object.entries(input)
        .map(([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`)
        .join("")}</function>\n</tool_call>`,
  },
  internlm: {
    reasoning: think,
    call: (name, input) => `<|action_start|><|plugin|>\n${JSON.stringify({ name, parameters: input })}<|action_end|>`,
  },
  kimi_k2: {
    reasoning: think,
    call: (name, input) =>
      `<|tool_calls_section_begin|><|tool_call_begin|>functions.${name}:0<|tool_call_argument_begin|>` +
      `${JSON.stringify(input)}<|tool_call_end|><|tool_calls_section_end|>`,
  },
};

/** The JSON frames of an SSE stream. */
export const framesOf = (wire) => [...wire.matchAll(/^data: (\{[^\n]*)/gm)].map((match) => JSON.parse(match[1]));

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** Events or records as `[type, …]` rows: neighbours of one type joined, and a call by its end. */
export function fold(events) {
  const rows = [];
  for (const event of events) {
    if (event.type === "tool-call-end") rows.push(["call", event.name, event.arguments, event.status]);
    else if (event.type === "finish") rows.push(["finish", event.reason, event.usage]);
    else if (event.text === undefined) continue;
    else if (rows.at(-1)?.[0] === event.type) rows.at(-1)[1] += event.text;
    else rows.push([event.type, event.text]);
  }
  return rows;
}
