/** A real llama.cpp server with random weights wanders through each grammar, and the parser must read what it writes. */
import { parse } from "toolsift";
import * as exported from "toolsift/formats";
import { toGbnf, toLazyGbnf, writeCalls } from "toolsift/grammar";
import { expect, test } from "vitest";
import { Random } from "../../fuzz/random.mjs";
import { tools } from "../prompt/grammar/support.ts";
import { assertObeys, parseReply, randomRequest } from "../support/constrained.mjs";
import { startLlama } from "./llama.ts";

const llama = await startLlama({ control: true });
const formats = Object.values(exported).filter(({ calls }) => calls?.length);

async function tokensOf(content) {
  return (await (await llama.post("/tokenize", { content, parse_special: true })).json()).tokens;
}

/**
 * Random weights would never spell a marker by chance, so the format's markup is likelier, and the ends of a value and
 * of reasoning most. The server never picks a token whose bias is 3 below the best, so the biases lie close together.
 */
async function biasFor(format) {
  const valueEnd = writeCalls([{ name: "f", arguments: { a: "Oslo" } }], { format })
    .split("Oslo")[1]
    .slice(0, 13);
  const markup = [format.sample, ...(format.specialTokens ?? [])];
  const biases = async (pieces, bias) => (await Promise.all(pieces.map(tokensOf))).flat().map((token) => [token, bias]);
  return [...(await biases(markup, 7)), ...(await biases([valueEnd, "</think>"], 8))];
}

/** The reply, or `undefined` if it was cut off. */
async function complete(fields, seed) {
  const response = await llama.post("/completion", { prompt: "Go.", n_predict: 300, seed, temperature: 1, ...fields });
  const { content, stop_type, error } = await response.json();
  expect(error).toBeUndefined();
  return stop_type === "eos" ? content : undefined;
}

/** Bounds each string, since a model that writes at random does not find its way out of one. */
const shortened = (schema) =>
  JSON.parse(JSON.stringify(schema), (_, value) => (value?.type === "string" ? { maxLength: 6, ...value } : value));

const [endOfTurn] = await tokensOf("<|im_end|>");

/** Samples until two replies have finished, and holds each to the request. Returns what they parse as. */
async function finishedReplies(format, request, { moreBias = [], tries = 40 } = {}) {
  const fields = {
    ...toLazyGbnf({ format, ...request }),
    logit_bias: [...new Map([...(await biasFor(format)), [endOfTurn, 9], ...moreBias])],
  };
  const results = [];
  for (let seed = 0; seed < tries && results.length < 2; seed++) {
    const reply = await complete(fields, seed);
    if (reply === undefined) continue;
    results.push(parseReply(parse, reply, format, request));
    expect(() => assertObeys(results.at(-1), request), reply).not.toThrow();
  }
  return results;
}

function randomTools(format) {
  const random = new Random(format.name.length);
  for (;;) {
    const offered = shortened(randomRequest((limit) => random.below(limit)).tools);
    const warnings = [];
    toGbnf({ format, tools: offered, onWarning: (warning) => warnings.push(warning) });
    if (warnings.length === 0) return offered;
  }
}

test.each(formats)("every finished reply in $name is whole and valid", async (format) => {
  const forced = { toolChoice: "required", reasoning: false };
  expect(await finishedReplies(format, { ...forced, tools: shortened(tools) })).toHaveLength(2);
  // These hold strings of any length, from which the model does not always find its way out.
  await finishedReplies(format, { ...forced, tools }, { tries: 1 });
  await finishedReplies(format, { ...forced, tools: randomTools(format), parallelCalls: false }, { tries: 1 });
});

const { hermes, qwen3Coder } = exported;
const likely = async (marker) => (await tokensOf(marker)).map((token) => [token, 11]);

test.each([hermes, qwen3Coder])("open reasoning in $name leads to the named call", async (format) => {
  const request = { tools: shortened(tools), toolChoice: { name: "get_weather" }, startInReasoning: true };
  const results = await finishedReplies(format, request);
  expect(results.some(({ reasoning }) => reasoning !== "")).toBe(true);
});

test.each([hermes, qwen3Coder])("a lazy grammar holds once $name opens a call", async (format) => {
  const request = { tools: shortened(tools), parallelCalls: false };
  expect(toLazyGbnf({ format, ...request }).grammar_lazy).toBe(true);
  const results = await finishedReplies(format, request, { moreBias: await likely("<tool_call>") });
  expect(results.flatMap(({ toolCalls }) => toolCalls)).not.toEqual([]);
});

test("a JSON answer fits its schema", async () => {
  const answerSchema = shortened(tools[1].parameters);
  expect(await finishedReplies(hermes, { tools: [], answerSchema, startInReasoning: true })).toHaveLength(2);
});

test("the server reads the largest grammars", async () => {
  const properties = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`key"\\${at}`, { maxItems: 256 }]));
  const parameters = { type: "object", properties, required: Object.keys(properties) };
  const many = Array.from({ length: 2048 }, (_, at) => ({ name: `tool_${at}`, parameters }));
  const fields = toLazyGbnf({ format: hermes, tools: many, toolChoice: "required", reasoning: false });
  const response = await llama.post("/completion", { prompt: "Go.", n_predict: 60, seed: 1, ...fields });
  // It ignores a grammar that it cannot read, and then writes at random.
  expect((await response.json()).content).toMatch(/^\s*<tool_call>\s*\{/);
});
