// A tool loop with the official `openai` client, whose requests never leave the tab.
import OpenAI from "openai";

const tools = [
  {
    name: "today",
    description: "Today's date, as YYYY-MM-DD.",
    parameters: { type: "object", properties: {} },
    function: () => new Date().toLocaleDateString("sv"),
  },
  {
    name: "weekday",
    description: "The day of the week on which a date falls.",
    parameters: {
      type: "object",
      properties: { date: { type: "string", description: "YYYY-MM-DD" } },
      required: ["date"],
    },
    function: ({ date }) => new Date(date).toLocaleDateString("en", { weekday: "long", timeZone: "UTC" }),
  },
].map((tool) => ({ type: "function", function: { ...tool, parse: JSON.parse } }));

/** Answers the last message, and gives the longer history. `show(kind, text)` hears each piece as it arrives. */
export async function answer(gateway, messages, show, signal) {
  // There is no key to leak, which is the danger that the client guards against.
  const client = new OpenAI({ fetch: gateway.fetch, apiKey: "none", dangerouslyAllowBrowser: true, maxRetries: 0 });
  const runner = client.chat.completions.runTools({ model: "local", messages, tools, stream: true }, { signal });
  runner.on("chunk", ({ choices: [choice] }) => {
    if (choice?.delta.reasoning_content) show("reasoning", choice.delta.reasoning_content);
    if (choice?.delta.content) show("answer", choice.delta.content);
    if (choice?.finish_reason === "length") show("note", "The reply was cut: the model's context is full.");
  });
  runner.on("functionToolCall", (call) => show("call", `${call.name} ${call.arguments}\n`));
  runner.on("functionToolCallResult", (result) => show("result", `${result}\n`));
  await runner.done();
  return runner.messages;
}
