/** The options of a grammar: reasoning, JSON answers, lazy grammars and misuse. */
import { toGbnf, toLazyGbnf, writeCalls } from "toolsift/grammar";
import { expect, test } from "vitest";
import { tools, weather } from "./support.ts";
import { acceptor } from "./xgrammar.ts";

const call = (format, written = weather) => writeCalls([written], { format });
const answerSchema = { type: "object", properties: { sum: { type: "string" } }, required: ["sum"] };
const [hermes, granite, harmony] = ["hermes", "granite4", "openai"].map((format) => call(format));
const analysis = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant";
const parameter = (value) =>
  `<tool_call>\n<function=get_weather>\n<parameter=city>\n${value}\n</parameter>\n</function>\n</tool_call>`;

test.each([
  [
    { toolChoice: "required" },
    [`<think>a < b</think>\n\n${hermes}`, `<think>Hm.${hermes}`],
    ["<think>Hm.</think>", `Sure.${hermes}`],
  ],
  [{ toolChoice: "required", startInReasoning: true }, [`Hm.</think>${hermes}`], [`Hm.</think>Hm.</think>${hermes}`]],
  [{ toolChoice: "required", prompt: "assistant\n<think>\n" }, [`Hm.</think>${hermes}`], ["Hm."]],
  [{ toolChoice: "required", reasoning: false }, [hermes], [`<think>Hm.</think>${hermes}`]],
  [{ format: "granite4", toolChoice: "required" }, [`<think><tool_call>?</think>${granite}`], [`<think>${granite}`]],
  [{ format: "openai", toolChoice: "required" }, [analysis + harmony], [`${analysis}<|channel|>final<|message|>No.`]],
  [{}, ["", `Sure.\n${hermes}\nDone.`, "<tool_cal"], ["<tool_call>", 'a\n{"name": "ping", "arguments": {"x": 1}}']],
  [{ toolChoice: "required", reasoningFormat: "seed_oss" }, [`Hm.</seed:think>${hermes}`], [`Hm.</think>Hm.`]],
  [{ format: "phi4_mini_json" }, ["Use functools {it}."], ['a functools{"name": "ping", "arguments": {"x": 1}}']],
  [{ toolChoice: "none" }, ["Sure."], [hermes]],
  [{ tools: [] }, ["Sure."], [hermes]],
  [{ arguments: "any" }, [call("hermes", { name: "ping", arguments: { x: [1] } })], [call("hermes", { name: "pong" })]],
  [{ tools: [{ name: "f" }] }, [call("hermes", { name: "f" })], [call("hermes", { name: "f", arguments: { x: 1 } })]],
  [{ answerSchema }, ['<think>Hm.</think>\n{"sum": "4"}', hermes], ["Four.", '{"sum": 4}', '{"sum": "<tool_call>"}']],
  [{ format: "openai", tools: null, answerSchema }, [`${analysis}<|channel|>final<|message|>{"sum": "4"}`], [harmony]],
  [{ format: { reasoning: [{ open: "⟦", close: "⟧" }] }, tools: null, answerSchema: {} }, ["⟦é⟧[1]"], ["⟦é⟧one"]],
  [
    { format: "qwen3_coder" },
    ["</p> <param>", "</function>"].map(parameter),
    ["</parameter>", "a\n<parameter=days>\n1"].map(parameter),
  ],
  [
    { toolChoice: "required" },
    [` \n${hermes}`],
    [" ".repeat(100) + hermes, hermes.replace("{", `{${" ".repeat(100)}`)],
  ],
])("%j takes and refuses as it should", async (options, right, wrong) => {
  const accepts = await acceptor(toGbnf({ format: "hermes", tools, ...options }));
  expect([...right, ...wrong].filter(accepts)).toEqual(right);
});

test.each([
  ["hermes", ["<tool_call>"]],
  ["deepseek_v4", ["<｜DSML｜tool_calls>"]],
  ["mistral", ["[TOOL_CALLS]"]],
])("a lazy grammar for %s starts at its trigger", async (format, words) => {
  const lazy = toLazyGbnf({ format, tools });
  expect(lazy).toMatchObject({ grammar_lazy: true, grammar_triggers: words.map((value) => ({ type: 1, value })) });
  expect(lazy.preserved_tokens).toEqual(expect.arrayContaining(words));
  const accepts = await acceptor(lazy.grammar);
  expect([call(format).trimStart(), "Sure."].map(accepts)).toEqual([true, false]);
});

test.each([
  { format: "hermes", toolChoice: "required" },
  { format: "hermes", toolChoice: "none" },
  { format: "hermes", answerSchema },
  { format: "pythonic", reasoning: false },
  { format: "openai" },
  { format: "granite4" },
])("%j cannot be lazy", (options) => {
  const grammar = toGbnf({ tools, ...options });
  expect(toLazyGbnf({ tools, ...options })).toMatchObject({ grammar, grammar_lazy: false, grammar_triggers: [] });
});

test.each([
  [{ toolChoice: { name: "pong" } }, 'toolChoice names "pong", which is not in tools'],
  [{ toolChoice: { function: { name: "ping" } } }, "toolChoice.name must be"],
  [{ toolChoice: "any" }, "toolChoice must be"],
  [{ toolChoice: "required", tools: [] }, "there are no tools"],
  [{ toolChoice: "required", format: "glm47", tools: [{ name: "a<b" }] }, "can call none of the tools"],
  [{ tools: Array.from({ length: 2049 }, (_, at) => ({ name: `f${at}` })) }, "at most 2048 tools"],
  [{ tool_choice: "required" }, '"tool_choice" is unknown'],
  [{ answerSchema: "object" }, "answerSchema must be"],
  [{ format: {} }, "format.calls is empty"],
])("misuse %# is refused", (options, message) => {
  expect(() => toGbnf({ format: "hermes", tools, ...options })).toThrow(message);
});
