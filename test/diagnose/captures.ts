/** One output, as each kind of server streams it. */
const pieces = (text) => text.match(/.{1,11}/gs);
export const sse = (frames) => frames.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join("");
const named = (events) => events.map((event) => `event: ${event.type}\n${sse([event])}`).join("");
const lines = (frames) => frames.map((frame) => `${JSON.stringify(frame)}\n`).join("");
export const delta = (fields, finish_reason = null) => ({ choices: [{ index: 0, delta: fields, finish_reason }] });

export const captures = {
  "Chat Completions": (text) =>
    `${sse([...pieces(text).map((content) => delta({ content })), delta({}, "stop"), { choices: [], usage: {} }])}data: [DONE]\n\n`,
  Completions: (text) =>
    sse([...pieces(text).map((text) => ({ choices: [{ text }] })), { choices: [{ text: "", finish_reason: "stop" }] }]),
  Anthropic: (text) =>
    named([
      { type: "message_start", message: { role: "assistant", content: [] } },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      { type: "ping" },
      ...pieces(text).map((text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } })),
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 9 } },
      { type: "message_stop" },
    ]),
  Responses: (text) =>
    named([
      { type: "response.created", response: { output: [] } },
      ...pieces(text).map((delta) => ({ type: "response.output_text.delta", delta })),
      { type: "response.output_text.done", text },
      { type: "response.completed", response: { output: [{ content: [{ text }] }], text: { format: {} } } },
    ]),
  Ollama: (text) =>
    lines([
      ...pieces(text).map((content) => ({ message: { role: "assistant", content }, done: false })),
      { message: { role: "assistant", content: "" }, done: true, done_reason: "stop" },
    ]),
  "llama.cpp": (text) =>
    sse([...pieces(text).map((content) => ({ content, stop: false })), { content: "", stop: true, stop_type: "eos" }]),
};
