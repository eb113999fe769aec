// A tool loop with the official client, which knows nothing of the model's markup.
import OpenAI from "openai";

const { BASE_URL = "http://127.0.0.1:8787/v1", API_KEY = "unused", MODEL = "Qwen/Qwen3-8B" } = process.env;
const question = process.argv[2] ?? "What day of the week is 1 March 2030?";

const weekday = {
  name: "weekday",
  description: "The day of the week on which a date falls.",
  parameters: {
    type: "object",
    properties: { date: { type: "string", description: "YYYY-MM-DD" } },
    required: ["date"],
  },
  // Without this, the client would run a cut or malformed call too.
  parse: JSON.parse,
  function: ({ date }) => new Date(date).toLocaleDateString("en", { weekday: "long", timeZone: "UTC" }),
};

const runner = new OpenAI({ baseURL: BASE_URL, apiKey: API_KEY }).chat.completions.runTools({
  model: MODEL,
  messages: [{ role: "user", content: question }],
  tools: [{ type: "function", function: weekday }],
  stream: true,
});
runner.on("functionToolCall", (call) => console.log(`[call] ${call.name} ${call.arguments}`));
runner.on("functionToolCallResult", (result) => console.log(`[result] ${result}`));
console.log(await runner.finalContent());
