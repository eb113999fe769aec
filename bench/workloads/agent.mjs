// A coding agent's requests: long tool descriptions, and a history of calls whose results are source code.
import { picker, prose, sourceCode } from "./text.mjs";

// Real texts do not end in the middle of a tag, which would make the renderer check the prompt a second time.
const wholeWords = (length, seed) => prose(length + 3, seed).replace(/\s+\S*$/, "");
const wholeLines = (length, seed) => sourceCode(length + 30, seed).replace(/\n.*$/, "");

export function agentTools(count, strict) {
  return Array.from({ length: count }, (_, n) => {
    const field = (type, at) => ({ type, description: wholeWords(70, n * 3 + at) });
    const properties = { path: field("string", 0), content: field("string", 1), limit: field("integer", 2) };
    const parameters = { type: "object", properties, required: ["path"], additionalProperties: false };
    return { type: "function", function: { name: `tool_${n}`, description: wholeWords(350, n), parameters, strict } };
  });
}

/** A call and its result. The arrow is not Latin-1, so V8 takes two bytes a character, as for most real histories. */
export function step(id, content, { name, input }, resultLength, seed) {
  const call = { id, type: "function", function: { name, arguments: JSON.stringify(input) } };
  return [
    { role: "assistant", content, tool_calls: [call] },
    { role: "tool", tool_call_id: id, content: `1→${wholeLines(resultLength, seed)}` },
  ];
}

/** Chat messages of about so many bytes. Only the system text is the same for every seed. */
export function history(bytes, toolCount, seed) {
  const pick = picker(seed);
  const messages = [
    { role: "system", content: wholeWords(8000, 0) },
    { role: "user", content: wholeWords(400, seed) },
  ];
  for (let size = 8400; size < bytes; ) {
    const own = seed * 1000 + messages.length;
    const rest = pick([0, 1, 2, 3]) === 0 ? { content: wholeLines(600, own) } : { limit: own % 200 };
    const call = { name: `tool_${own % toolCount}`, input: { path: "src/store.js", ...rest } };
    const added = step(`call_${own}`, wholeWords(150, own), call, pick([200, 500, 1500, 3000, 5000]), own);
    messages.push(...added);
    size += JSON.stringify(added).length;
  }
  return messages;
}

function anthropicMessage({ role, content, tool_calls = [], tool_call_id }) {
  if (role === "tool") return { role: "user", content: [{ type: "tool_result", tool_use_id: tool_call_id, content }] };
  const uses = tool_calls.map(({ id, function: call }) => ({
    type: "tool_use",
    id,
    name: call.name,
    input: JSON.parse(call.arguments),
  }));
  return { role, content: [{ type: "text", text: content }, ...uses] };
}

/** Each client's route, and its body for Chat messages and tools. Claude Code asks for 32,000 tokens of any model. */
export const CLIENTS = {
  Chat: {
    route: "/v1/chat/completions",
    body: (model, messages, tools) => ({ model, stream: true, max_tokens: 32_000, messages, tools }),
  },
  Anthropic: {
    route: "/v1/messages",
    body: (model, [system, ...messages], tools) => ({
      model,
      stream: true,
      max_tokens: 32_000,
      system: system.content,
      messages: messages.map(anthropicMessage),
      tools: tools.map(({ function: { parameters, ...rest } }) => ({ ...rest, input_schema: parameters })),
    }),
  },
};
