/** A call that a grammar takes for free text escapes its schema. The cases have every spelling that the parser reads. */
import { getFormat, parse } from "toolsift";
import { toGbnf } from "toolsift/grammar";
import { expect, test } from "vitest";
import { casesIn } from "../../support/cases.ts";
import { tools, withoutEndOfTurn } from "./support.ts";
import { acceptor } from "./xgrammar.ts";

const withCalls = casesIn("test/cases").flatMap(
  ({ id, input, options: { format, tools: listed, startInReasoning } }) => {
    if (typeof format !== "string" || typeof input !== "string") return [];
    const reply = withoutEndOfTurn(input, getFormat(format));
    const options = { format: getFormat(format).name, startInReasoning: startInReasoning === true };
    const { toolCalls } = parse(reply, { ...options, tools: listed }, "stop");
    return toolCalls.some(({ status }) => status === "complete") ? [{ id, reply, options }] : [];
  },
);

test("other JSON stays free, beside a call under another name key", async () => {
  const allows = await acceptor(toGbnf({ format: "hermes", toolChoice: "none" }));
  const texts = ['{"name": "Ada", "tool": "axe"}', '```json\n[{"id": 1}]\n```', 'So:\n{"tool": "f", "arguments": {}}'];
  expect(texts.map(allows)).toEqual([true, true, false]);
  expect(withCalls.length).toBeGreaterThan(500);
});

test.each([...new Set(withCalls.map(({ options }) => options.format))])("%s text is never a call", async (format) => {
  const allowed = [];
  for (const startInReasoning of [false, true]) {
    const cases = withCalls.filter(
      ({ options }) => options.format === format && options.startInReasoning === startInReasoning,
    );
    if (cases.length === 0) continue;
    const allows = await acceptor(toGbnf({ format, startInReasoning, toolChoice: "none" }));
    allowed.push(...cases.filter(({ reply }) => allows(reply)).map(({ id, reply }) => `${id} ${reply}`));
  }
  expect(allowed).toEqual([]);
});

test("after an opener that prose has too, text can hold no name that the parser reads", async () => {
  const format = "functionary_v32";
  const allows = await acceptor(toGbnf({ format, toolChoice: "none" }));
  const names = [..."([$/:@é語😀", "a.b", "'a'", " ping", '\t"ping"', "a b", "a<", " f(x)", ""];
  const replies = names.map((name) => `all\nSee:>>>${name}\n{"a": 1}`);
  const isText = replies.map((reply) => parse(reply, { format, tools }, "stop").toolCalls.length === 0);
  expect(new Set(isText).size).toBe(2);
  expect(replies.map(allows)).toEqual(isText);
});

test.each(["json", "c++", "c#", "tool-call", "application/json"])(
  "an answer in a fence labelled %s cannot be a call",
  async (label) => {
    const allows = await acceptor(toGbnf({ format: "gigachat3", toolChoice: "none" }));
    const fenced = (json) => `\`\`\`${label}\n${json}\n\`\`\``;
    const call = fenced('[{"name": "ping", "arguments": {}}]');
    expect(parse(call, { format: "gigachat3", tools }, "stop").toolCalls).toHaveLength(1);
    expect([call, fenced('[{"id": 1}]')].map(allows)).toEqual([false, true]);
  },
);

test("text cannot be just a bracket, which would make a list of the call after it", async () => {
  const options = { format: "llama3_json", tools };
  const allows = await acceptor(toGbnf(options));
  const replies = ["[", " [ ", "[1]", "a[ b"].map((text) => `${text}\n{"name": "ping", "parameters": {}}`);
  expect(replies.map((reply) => parse(reply, options, "stop").toolCalls[0].repaired)).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(replies.map(allows)).toEqual([false, false, true, true]);
});

const write = (text) =>
  `<tool_call>\n<function=write_note>\n<parameter=title>\n${text}\n</parameter>\n</function>\n</tool_call>`;

test.each([
  ["a draft", `<think>Maybe ${write("a")} No.</think>${write("b")}`, ["b"]],
  ["a quoted call", `Like this:\n\`\`\`\n${write("a")}\n\`\`\`\nNow:\n${write("b")}`, ["b"]],
  ["a file with whole calls", write(`${write("a")}\n${write("b")}`), [`${write("a")}\n${write("b")}`]],
])("a grammar allows %s, as the parser reads it", async (_, reply, titles) => {
  const options = { format: "qwen3_coder", tools };
  const allows = await acceptor(toGbnf(options));
  expect([allows(reply), allows(write("<parameter>"))]).toEqual([true, false]);
  expect(parse(reply, options, "stop").toolCalls.map((call) => JSON.parse(call.arguments).title)).toEqual(titles);
});
