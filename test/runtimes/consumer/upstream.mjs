// A completion as a server streams it. The frames of prose differ only in their text, as the transcoder's fast path needs.
export const pieces = [
  "Z",
  "ü",
  "ri",
  "ch",
  " ",
  "🌧",
  "<tool",
  '_call>{"name": "forecast", "argum',
  'ents": {"days": 3}}</tool_call>',
];

const choices = [...pieces.map((text) => ({ index: 0, text })), { index: 0, text: "", finish_reason: "stop" }];
export const frames = choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`);

export const completionStream = () =>
  new Response(frames.join(""), { headers: { "content-type": "text/event-stream" } });
