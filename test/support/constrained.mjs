/** Random requests for a grammar, and the check of a reply that was written under one. */
import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import { Walker } from "./gbnf-walker.mjs";

const KEYS = ["a", "ab", "city", "name", "arguments", "input", "item", "type", "from", "x-y", "é語", "_", "Zed"];
const WORDS = ["red", "", "7", "true", "a b", 'q"\\', "it's", "é😀", "line\nbreak", "<b>", "[1]"];
const NAMES = ["get", "get_weather", "files.read", "run-it", "X9"];

function randomSchema(below, depth = 0) {
  const pick = (list) => list[below(list.length)];
  const some = (most, make) => Array.from({ length: 1 + below(most) }, make);
  const inner = () => randomSchema(below, depth + 1);
  const [least, span] = [below(300) - 150, pick([1, 2, 9, 1000, 123456])];
  const scalars = [
    () => ({ type: "string" }),
    () => ({ type: pick(["string", "integer", "number", "boolean", "null"]) }),
    () => ({ type: [...new Set(some(3, () => pick(["string", "integer", "number", "boolean", "null"])))] }),
    () => ({
      type: "string",
      ...pick([{ minLength: 1 }, { minLength: 3 }, { minLength: 1, maxLength: 4 }, { maxLength: 2 }]),
    }),
    () => ({ type: pick(["integer", "number"]), minimum: least, maximum: least + span }),
    () => ({ type: "number", [pick(["exclusiveMinimum", "exclusiveMaximum"])]: pick([0, least]) }),
    () => ({ enum: [...new Set(["blue", ...some(3, () => pick([...WORDS, 2, null, false]))])] }),
    () => ({ const: pick(["red", 1.5, { k: [1, "v"] }]) }),
  ];
  const containers = [
    () => ({}),
    () => ({ type: pick(["object", "array"]) }),
    () => ({ type: "array", items: inner(), ...pick([{}, { minItems: 1 }, { minItems: 2, maxItems: 3 }]) }),
    () => ({ type: "array", prefixItems: some(2, inner), items: false, minItems: 1 }),
    () => ({ anyOf: some(3, inner) }),
    () => ({ $ref: "#/$defs/tree" }),
    () => randomObject(below, depth + 1),
  ];
  return pick(depth < 3 && below(2) ? containers : scalars)();
}

function randomObject(below, depth) {
  const keys = [...new Set(Array.from({ length: below(depth ? 4 : 10) }, () => KEYS[below(KEYS.length)]))];
  return {
    type: "object",
    properties: Object.fromEntries(keys.map((key) => [key, randomSchema(below, depth)])),
    required: keys.filter(() => below(2)),
    ...(below(5) === 0 && { additionalProperties: randomSchema(below, 3) }),
  };
}

const tree = {
  type: "object",
  properties: { label: { type: "string" }, children: { type: "array", items: { $ref: "#/$defs/tree" } } },
  required: ["label"],
};

/** The options of a grammar, but for its format. */
export function randomRequest(below) {
  const schema = () => ({ ...randomObject(below, 0), $defs: { tree } });
  const tools = NAMES.filter((_, at) => at === 0 || below(3) === 0).map((name) => ({ name, parameters: schema() }));
  return {
    tools,
    toolChoice: ["auto", "required", { name: tools.at(-1).name }][below(3)],
    parallelCalls: below(2) === 0,
    startInReasoning: below(4) === 0,
    ...(below(8) === 0 && { answerSchema: { ...randomSchema(below), $defs: { tree } } }),
  };
}

const stringsIn = (value) =>
  typeof value === "string"
    ? [value]
    : value && typeof value === "object"
      ? Object.values(value).flatMap(stringsIn)
      : [];

/** The format's markers, and calls that no schema here allows. */
function temptationsOf(format) {
  const filled = (text) => text.replace(/\{(bare-)?name\}/, "get").replace(/\{\w+\}/g, "a");
  const { sample = "", ...markup } = format;
  const call = sample.replaceAll("get_weather", "get").replaceAll("city", "wrong");
  const ends = Array.from({ length: call.length >> 3 }, (_, at) => call.slice(at * 8));
  const bare = ['{"name": "get", "arguments": {"wrong": 1}}', "get(wrong=1)", 'get\n{"wrong": 1}'];
  const lines = bare.flatMap((text) => [text, `\n${text}`, `\n [${text}]`]);
  return [...stringsIn(markup).map(filled), ...ends, ...lines, ...WORDS, "{}", '{"k": 1}', "null", "-999999", "1.5"];
}

const ajv = new Ajv2020({ strict: false, validateSchema: false });

function assertValid(schema, text) {
  const validate = ajv.compile(schema);
  assert.ok(validate(JSON.parse(text)), `${text}: ${ajv.errorsText(validate.errors)}`);
}

/** Holds a parsed reply to what the request asked for. */
export function assertObeys(
  { toolCalls, content },
  { tools, toolChoice = "auto", parallelCalls = true, answerSchema },
) {
  for (const { name, status, repaired, problemCode, arguments: values } of toolCalls) {
    const tool = tools.find((each) => each.name === name);
    // A stated limit: no grammar of a useful size can remember which of many keys it has had.
    const { properties = {}, additionalProperties } = tool?.parameters ?? {};
    if (problemCode === "repeated" && (Object.keys(properties).length > 6 || additionalProperties)) return;
    assert.deepEqual({ status, repaired }, { status: "complete", repaired: false });
    assert.ok(tool && name === (toolChoice.name ?? name), `${name} may not be called`);
    assertValid(tool.parameters, values);
  }
  assert.ok(parallelCalls || toolCalls.length <= 1, "there is more than one call");
  if (toolChoice !== "auto")
    assert.deepEqual([toolCalls.length > 0, content.trim()], [true, ""], "it is not calls alone");
  else if (answerSchema && toolCalls.length === 0) assertValid(answerSchema, content);
}

/** Parses a reply as a server sends it. A call's only closer may be the end-of-turn token, at which the server stopped. */
export function parseReply(parse, reply, format, { tools, startInReasoning }) {
  const closers = format.calls.flatMap(({ close }) => close?.oneOf ?? close ?? []);
  const stop = closers.find((closer) => format.endOfTurn?.includes(closer)) ?? "";
  return parse(reply + stop, { format, tools, startInReasoning }, "stop");
}

/** Walks a request's grammar `count` times, and holds each reply to the request. Returns the replies. */
export function checkWalks({ parse, toGbnf }, format, request, below, count) {
  const asked = { ...request, startInReasoning: request.startInReasoning && Boolean(format.reasoning) };
  const warnings = [];
  const walker = new Walker(toGbnf({ format, ...asked, onWarning: ({ code }) => warnings.push(code) }));
  if (warnings.includes("loosened")) return [];
  const temptations = temptationsOf(format);
  const hasBareCalls = format.calls.some(({ where = "" }) => /bare|fence/.test(where));
  return Array.from({ length: count }, () => walker.walk(below, temptations)).flatMap(
    ({ output, beforeCalls = "" }) => {
      // A stated limit: the text may leave an object or a code fence open, which then swallows the start of a call.
      if (hasBareCalls && /(^|\n|>)\s*(\[\s*)?\{|```|~~~/.test(beforeCalls)) return [];
      // A further limit: a bare object is kept out of text only when its arguments key follows its name.
      if (hasBareCalls && /"name": "[^"]*", "(?!(arguments|parameters)")/.test(output)) return [];
      try {
        assertObeys(parseReply(parse, output, format, asked), asked);
      } catch (error) {
        error.message += `\nin the reply ${JSON.stringify(output)}`;
        throw error;
      }
      return output;
    },
  );
}
