/** Reads Chat Completions' `messages` and `tools` into a conversation, or says which field is wrong. */
import * as z from "zod";
import { describe, ToolsiftError } from "../../../shared/errors.js";
import { isObject, type JsonObject, tryParse } from "../../../shared/json.js";
import { type Call, type Message, spacedJson, type Tool, type Warn } from "./conversation.js";
import type { ExactNumbers } from "./numbers.js";

const optionalText = z.string().nullish();

const part = z.discriminatedUnion(
  "type",
  [
    z.object({ type: z.enum(["text", "input_text", "output_text"]), text: z.string() }),
    z.object({ type: z.literal("refusal"), refusal: z.string() }),
    z.object({ type: z.literal("thinking"), thinking: z.string() }),
  ],
  "only text can go into a prompt, so this part cannot",
);

const wireMessage = z.looseObject({
  role: z.enum(["system", "developer", "user", "assistant", "tool"]),
  content: z.preprocess(
    (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? [])),
    z.array(part, "expected a string, a list of parts or null"),
  ),
  refusal: optionalText,
  reasoning_content: optionalText,
  reasoning: optionalText,
  thinking: optionalText,
  tool_call_id: optionalText,
  tool_calls: z
    .array(z.object({ id: optionalText, function: z.object({ name: z.string(), arguments: z.unknown().optional() }) }))
    .nullish(),
  function_call: z.null("function_call is not supported; send tool_calls").optional(),
});

type WireMessage = z.infer<typeof wireMessage>;

export function readMessages(given: unknown, numbers: ExactNumbers, warn: Warn): Message[] {
  const result = z.array(wireMessage).min(1, "expected at least one message").safeParse(given);
  if (!result.success) {
    const [issue] = result.error.issues;
    throw invalidMessages(z.core.toDotPath(["messages", ...(issue?.path ?? [])]), issue?.message ?? "");
  }
  let count = 0;
  const messages = result.data.map((wire, at): Message => {
    const { role, content, refusal, reasoning_content, reasoning, thinking, tool_calls, function_call, ...extra } =
      wire;
    const calls = (tool_calls ?? []).map(({ id, function: { name, arguments: values } }, index) => ({
      id: id || `call_${count++}`,
      name,
      ...readArguments(values, `messages[${at}].tool_calls[${index}]`, numbers, warn),
    }));
    const texts = content.map((each) => ("text" in each ? each.text : "refusal" in each ? each.refusal : ""));
    const thoughts = content.map((each) => ("thinking" in each ? each.thinking : ""));
    const thought = lines([...new Set([reasoning_content, reasoning, thinking]), ...thoughts]);
    if (role !== "assistant" && (calls.length > 0 || thought))
      throw invalidMessages(
        `messages[${at}]`,
        `only an assistant's message can hold calls or reasoning, not a ${role}'s`,
      );
    return {
      role: role === "developer" ? "system" : role,
      text: lines([...texts, refusal]),
      reasoning: thought,
      calls,
      extra,
      at,
    };
  });
  return pairResults(messages, result.data);
}

export const invalidMessages = (field: string, problem: string): ToolsiftError =>
  new ToolsiftError("invalid-messages", `${field}: ${problem}`);

const lines = (texts: readonly (string | null | undefined)[]) => texts.filter(Boolean).join("\n");

/** Rendering is recursive, so a value nested deeper than this could overflow the stack. */
export const DEEPEST = 100;

export function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === DEEPEST || Object.values(value).some((each) => isTooDeep(each, depth + 1));
}

/** The key under which arguments that are no JSON object are shown to the model. */
const BROKEN_KEY = "invalid_arguments";

/** Clients send a cut or malformed call back as they got it. It must neither break the prompt, nor pass for whole. */
function readArguments(given: unknown, field: string, numbers: ExactNumbers, warn: Warn): Omit<Call, "id" | "name"> {
  const text = typeof given === "string" ? given : JSON.stringify(given ?? null);
  const value = text.trim() === "" ? null : tryParse(text);
  if (isObject(value) && !isTooDeep(value)) {
    const values = JSON.parse(numbers.hide(text));
    return { arguments: values, json: typeof given === "string" ? text : spacedJson(values) };
  }
  if (value === null) return { arguments: {}, json: "{}" };
  if (typeof value === "string" && isObject(tryParse(value))) return readArguments(value, field, numbers, warn);
  warn({ code: "broken-arguments", message: `${field} has no JSON object as arguments; see "${BROKEN_KEY}"` });
  const values = { [BROKEN_KEY]: text };
  return { arguments: values, json: spacedJson(values) };
}

/**
 * Ties each result to a call of the assistant's last message, and puts results in the order of their calls: most
 * templates write no ids, so order is all that the model has.
 */
function pairResults(messages: readonly Message[], wires: readonly WireMessage[]): Message[] {
  const paired: Message[] = [];
  let open: Call[] = [];
  let order = new Map<Call | undefined, number>();
  let results: Message[] = [];
  const rank = ({ answers }: Message) => order.get(answers) ?? order.size;
  const flush = () => {
    for (const result of results.sort((a, b) => rank(a) - rank(b))) paired.push(result);
    results = [];
  };
  messages.forEach((each, at) => {
    if (each.role === "tool") {
      const id = wires[at]?.tool_call_id;
      const found = open.findIndex((one) => !id || one.id === id);
      results.push({ ...each, answers: found < 0 ? undefined : open.splice(found, 1)[0] });
      return;
    }
    flush();
    paired.push(each);
    open = [...each.calls];
    order = new Map(open.map((one, index) => [one, index]));
  });
  flush();
  return paired;
}

export function readTools(given: unknown): Tool[] {
  if (given === undefined || given === null) return [];
  if (!Array.isArray(given))
    throw new ToolsiftError("invalid-tools", `tools must be a list, but is ${describe(given)}`);
  return given.map((tool: unknown, at) => {
    const wrapper: JsonObject = isObject(tool) ? tool : {};
    const { type, input_schema, inputSchema, ...definition } = isObject(wrapper.function) ? wrapper.function : wrapper;
    const parameters = definition.parameters ?? input_schema ?? inputSchema ?? undefined;
    if (typeof definition.name !== "string")
      throw new ToolsiftError("invalid-tools", `tools[${at}] must be a function with a name`);
    if (parameters !== undefined && !isObject(parameters))
      throw new ToolsiftError(
        "invalid-tools",
        `tools[${at}] must have a JSON Schema as parameters, not ${describe(parameters)}`,
      );
    return JSON.parse(JSON.stringify({ ...definition, description: definition.description ?? undefined, parameters }));
  });
}
