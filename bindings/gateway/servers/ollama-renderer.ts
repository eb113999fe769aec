/**
 * Has Ollama write a prompt, with its Go template or its built-in renderer, and mends what Go's types lose on the way:
 * most keywords of a schema, and the spelling of large numbers.
 */
import { UpstreamError } from "../../reply/upstream/records.js";
import { badSetup } from "../../shared/errors.js";
import { isObject, type JsonObject } from "../../shared/json.js";
import { randomId } from "../../shared/random.js";
import {
  type ChatMessage,
  type ChatRequest,
  type Connection,
  type ModelFacts,
  QUESTION,
  type Render,
} from "./server.js";

/** The same in every request for a model, since Ollama loads it again when the context or `shift` changes. */
export const runnerFields = (model: string | undefined, contextLength: number | undefined, options: object) => ({
  model,
  // By default Ollama silently cuts the head off a prompt that is too long, and the tools go with it.
  truncate: false,
  shift: false,
  options: { num_ctx: contextLength, ...options },
});

/** Ollama refuses an effort other than low, medium, high and max. */
const NEAREST_EFFORT = new Map<unknown, string | false>([
  ["none", false],
  ["minimal", "low"],
  ["xhigh", "high"],
]);

/** A conversation as `/api/chat` takes it. */
export const chatFields = (
  { messages, tools, variables: { enable_thinking: thinks, reasoning_effort: effort } }: ChatRequest,
  details: ModelFacts["details"],
  functions: object[] | undefined = tools?.map((tool) => readableTool(tool.function)),
) => ({
  messages: messages.map(wireMessage),
  tools: functions?.map((each) => ({ type: "function", function: each })),
  think: details?.thinks ? thinks !== false && (NEAREST_EFFORT.get(effort) ?? effort ?? thinks) : undefined,
});

export async function ollamaRenderer(
  server: Connection,
  { name, contextLength, details }: ModelFacts,
): Promise<Render> {
  async function write(request: ChatRequest, functions: object[] | undefined): Promise<string> {
    const { _debug_info: info } = await server.call("/api/chat", {
      // An Ollama that does not know the debug field writes a reply, so that is kept short.
      ...runnerFields(name, contextLength, { num_predict: 1 }),
      ...chatFields(request, details, functions),
      stream: false,
      _debug_render_only: true,
    });
    if (isObject(info) && typeof info.rendered_template === "string") return info.rendered_template;
    throw badSetup(
      "This Ollama does not show its prompts. Give the model's folder or chat template as chatTemplate (--chat-template).",
    );
  }

  // Many Go templates print each tool whole, as JSON or as a bare Go struct. There the tool's own JSON takes its place.
  const prefix = randomId("tool", 16);
  const standIn = (at: number) => ({ name: `${prefix}${at}`, parameters: { type: "object" } });
  const printed = new RegExp(`\\{(?:"name":")?${prefix}(\\d+)[^\\n]*?\\}\\}`, "g");
  const wrapped = new RegExp(`\\{function <nil> (${printed.source})\\}`, "g");
  const sample = await write({ messages: [QUESTION], variables: {} }, [standIn(0)]).catch((error) =>
    error instanceof UpstreamError && error.status === 400 ? "" : Promise.reject(error),
  );
  const printsWhole = sample.includes(prefix) && !sample.replace(printed, "").includes(prefix);

  return async (request) => {
    const tools = request.tools?.map((tool) => tool.function);
    const text = await write(request, tools?.map(printsWhole ? (_, at) => standIn(at) : readableTool));
    const numbered = withPlainNumbers(text, request.messages);
    if (!printsWhole) return { text: numbered };
    const asJson = numbered.replace(wrapped, '{"type":"function","function":$1}');
    return { text: asJson.replace(printed, (_, at) => JSON.stringify(tools?.[at])) };
  };
}

const wireMessage = ({ role, content, images, reasoning_content, tool_calls, tool_call_id, name }: ChatMessage) => ({
  role,
  content: content ?? "",
  images,
  thinking: reasoning_content,
  tool_calls,
  tool_call_id,
  tool_name: role === "tool" ? name : undefined,
});

function readableTool({ name, description, parameters }: JsonObject): JsonObject {
  const { description: rest, properties = {}, required } = readableSchema(parameters, ["properties", "required"]);
  return {
    name,
    description: [description, rest].filter(Boolean).join("\n"),
    parameters: { type: "object", properties, required },
  };
}

const isStrings = (value: unknown) => Array.isArray(value) && value.every((each) => typeof each === "string");

/** The keywords that Ollama keeps, and the values that it takes for each. It refuses a request with any other value. */
const KEPT: Readonly<Record<string, (value: unknown) => boolean>> = {
  type: (value) => isStrings([value].flat()),
  enum: Array.isArray,
  items: () => true,
  anyOf: Array.isArray,
  properties: isObject,
  required: isStrings,
};
const SAYS_NOTHING = /^(\$schema|title|description|type)$/;

/** Moves the keywords that Ollama would drop, such as `$ref` and `minimum`, into the description, as JSON. */
function readableSchema(schema: unknown, keys = Object.keys(KEPT)): JsonObject {
  if (!isObject(schema)) return {};
  const entries = Object.entries(schema);
  const isKept = ([key, value]: [string, unknown]) => keys.includes(key) && KEPT[key]?.(value);
  const kept = Object.fromEntries(entries.filter(isKept));
  const moved = entries.filter(
    (entry) => !isKept(entry) && !SAYS_NOTHING.test(entry[0]) && !(entry[0] === "additionalProperties" && !entry[1]),
  );
  const words = [schema.description, moved.length > 0 && JSON.stringify(Object.fromEntries(moved))];
  const { anyOf, properties } = kept;
  return {
    ...kept,
    description: words.filter((each) => typeof each === "string").join(" ") || undefined,
    anyOf: Array.isArray(anyOf) ? anyOf.map((each) => readableSchema(each)) : undefined,
    properties: isObject(properties)
      ? Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, readableSchema(each)]))
      : undefined,
  };
}

/** Some renderers write the argument 1234567 as `1.234567e+06`. */
function withPlainNumbers(prompt: string, messages: readonly ChatMessage[]): string {
  const calls = messages.flatMap((message) => message.tool_calls ?? []);
  const values = new Set(calls.flatMap((call) => Object.values(call.function.arguments)));
  return prompt.replace(/-?\b\d(?:\.\d{1,20})?e\+\d\d\b/g, (text) => (values.has(+text) ? String(+text) : text));
}
