/** The official client of each protocol behind one interface, so that a test can say the same thing in all three. */
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

export const PATHS = { chat: "/v1/chat/completions", responses: "/v1/responses", anthropic: "/v1/messages" };
export const PROTOCOLS = Object.keys(PATHS);

export const schema = {
  type: "object",
  properties: { city: { type: "string", enum: ["Lima", "Oslo"] } },
  required: ["city"],
  additionalProperties: false,
};

export const hermesCall = (name, input) => `<tool_call>\n${JSON.stringify({ name, arguments: input })}\n</tool_call>`;

/** A request's body. `tools` are names, and `choice` is `"required"`, `"none"` or a tool's name. */
export function bodyOf(protocol, { history = [], tools = [], strict, choice, single, answerSchema, ...rest } = {}) {
  const messages = [{ role: "user", content: "How is the weather?" }, ...history];
  const isNamed = tools.includes(choice);
  const openAi = { model: "asked", tool_choice: choice, parallel_tool_calls: single ? false : undefined };
  if (protocol === "chat")
    return {
      ...openAi,
      messages,
      tools: tools.map((name) => ({ type: "function", function: { name, parameters: schema, strict } })),
      ...(isNamed && { tool_choice: { type: "function", function: { name: choice } } }),
      response_format: answerSchema && { type: "json_schema", json_schema: { name: "answer", schema: answerSchema } },
      ...rest,
    };
  if (protocol === "responses")
    return {
      ...openAi,
      input: messages,
      tools: tools.map((name) => ({ type: "function", name, parameters: schema, strict })),
      ...(isNamed && { tool_choice: { type: "function", name: choice } }),
      text: answerSchema && { format: { type: "json_schema", name: "answer", schema: answerSchema } },
      ...rest,
    };
  const type = isNamed ? "tool" : choice === "required" ? "any" : (choice ?? "auto");
  return {
    model: "asked",
    max_tokens: 500,
    messages,
    tools: tools.map((name) => ({ name, input_schema: schema, strict })),
    tool_choice: { type, name: isNamed ? choice : undefined, disable_parallel_tool_use: single },
    output_config: answerSchema && { format: { type: "json_schema", schema: answerSchema } },
    ...rest,
  };
}

const joined = (items, pick) => items.map((item) => pick(item) ?? "").join("");

/** Each gives `{ text, calls, answered }`, where `answered(result)` is the history that the next turn sends. */
const ASK = {
  async chat(options, body, stream) {
    const { completions } = new OpenAI({ ...options, baseURL: `${options.baseURL}/v1` }).chat;
    const reply = await (stream ? completions.stream(body).finalChatCompletion() : completions.create(body));
    const [{ message }] = reply.choices;
    const calls = message.tool_calls ?? [];
    return {
      text: message.content ?? "",
      calls: calls.map(({ function: call }) => [call.name, JSON.parse(call.arguments)]),
      answered: (content) => [message, ...calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content }))],
    };
  },
  async responses(options, body, stream) {
    const { responses } = new OpenAI({ ...options, baseURL: `${options.baseURL}/v1` });
    const { output } = await (stream ? responses.stream(body).finalResponse() : responses.create(body));
    const calls = output.filter((item) => item.type === "function_call");
    return {
      text: joined(output, (item) => (item.type === "message" ? item.content[0].text : "")),
      calls: calls.map((call) => [call.name, JSON.parse(call.arguments)]),
      answered: (result) => [
        ...output,
        ...calls.map(({ call_id }) => ({ type: "function_call_output", call_id, output: result })),
      ],
    };
  },
  async anthropic(options, body, stream) {
    const { messages } = new Anthropic(options);
    const { content } = await (stream ? messages.stream(body).finalMessage() : messages.create(body));
    const calls = content.filter((block) => block.type === "tool_use");
    return {
      text: joined(content, (block) => block.text),
      calls: calls.map((call) => [call.name, call.input]),
      answered: (result) => [
        { role: "assistant", content },
        { role: "user", content: calls.map(({ id }) => ({ type: "tool_result", tool_use_id: id, content: result })) },
      ],
    };
  },
};

/** `options` are the client's: a `fetch`, or the `baseURL` of a server's root. */
export const clientOf =
  (protocol, options) =>
  ({ stream = true, ...request } = {}) =>
    ASK[protocol](
      { baseURL: "http://gateway.test", apiKey: "client-key", maxRetries: 0, ...options },
      bodyOf(protocol, request),
      stream,
    );
