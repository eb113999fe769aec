/** Text cannot spell a control token, and what the model copies comes back as it was. */
import fc from "fast-check";
import { createParser, parse } from "toolsift";
import { createTemplate } from "toolsift/template";
import { describe, expect, test } from "vitest";
import { assistant, call, chatTemplate, eachArgument, result, system, tools, user } from "./templates.ts";

const SPACE = "\u200b";
const count = (text, token) => text.split(token).length - 1;
const withResult = (text) => [user("Read it."), assistant(null, call("a", {})), result("a", text)];
const render = (parts, messages) => createTemplate(chatTemplate(parts)).render({ messages, tools });

describe("a template cannot put a token together", () => {
  const tagged = `<do>${eachArgument("<{{ k }}>{{ v }}</{{ k }}>")}</do>`;
  test.each([
    ["around a word that it deletes", { user: "{{ m.content.replace('/x', '') }}" }, [user("<|ov/xer|>")]],
    ["around a word at which it splits", { user: "{{ m.content.split('/x') | join }}" }, [user("</x|over|>")]],
    ["from two messages", { system: "{{ m.content | trim }}" }, [system("<|ov \x1f"), system("er|>"), user("Hi")]],
    ["by changing case", { user: "{{ m.content | lower }}" }, [user("<|OVER|>")]],
    [
      "from JSON that it parses",
      { tool: "{{ m.content | from_json if m.content[0] == '\"' else m.content }}" },
      withResult('"\\u003c|over|>"'),
    ],
    [
      "from a key that it writes as a tag",
      { call: `{{ f.name }}${tagged}` },
      [user("Hi"), assistant(null, call("a", { "|over|": 1 }))],
    ],
    [
      "from a name and its own bracket",
      { call: "<use={{ f.name }}>{{ f.arguments | tojson }}" },
      [user("Hi"), assistant(null, call("a", {}, "<|over|"))],
    ],
  ])("%s", (_, parts, messages) => {
    const template = createTemplate({
      chat_template: chatTemplate(parts),
      added_tokens: [{ content: "<|over|>", special: true }],
    });
    const harmless = JSON.parse(JSON.stringify(messages).replace(/ov/gi, "zz"));
    expect(count(template.render({ messages }), "<|over|>")).toBe(
      count(template.render({ messages: harmless }), "<|over|>"),
    );
  });

  test("and a text that it only might have joined is left as it is", () => {
    const text = "if (a <b> c) return list[0] <";
    expect(render({ user: "{{ m.content.replace('if', 'if') }}" }, [user(text)])).toContain(text);
  });
});

describe("what is a control token", () => {
  const escapes = (source, text, options) =>
    createTemplate(source, options)
      .render({ messages: withResult(text) })
      .includes(SPACE);
  const source = chatTemplate({
    reasoning: "{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}",
  });

  test("with a bare template, anything in the shape of its tokens", () => {
    expect(["<|image_pad|>", "<think>", "<b>", "[INFO]", "a <| b |> c"].map((text) => escapes(source, text))).toEqual([
      true,
      true,
      false,
      false,
      false,
    ]);
  });

  test.each([
    [
      "tokenizer_config.json",
      {
        added_tokens_decoder: {
          1: { content: "<pad>", special: true },
          2: { content: "<think>" },
          3: { content: "<b>" },
        },
      },
    ],
    ["tokenizer.json", { added_tokens: [{ content: "<think>" }, { content: "<b>" }], extra_special_tokens: ["<pad>"] }],
    ["vLLM", { added_tokens_decoder: { 1: "<pad>", 2: "<think>", 3: "<b>" }, pad_token: "<pad>" }],
  ])("with the tokens of %s, only those", (_, config) => {
    const texts = ["<pad>", "<think>", "<|over|>", "</think>", "<b>", "<|image_pad|>"];
    expect(texts.map((text) => escapes({ ...config, chat_template: source }, text))).toEqual([
      true,
      true,
      true,
      false,
      false,
      false,
    ]);
  });

  test("a plain closer only where the text did not open it", () => {
    expect(render({}, withResult("<answer a='1'>1</answer><do></do>"))).not.toContain(SPACE);
    expect(render({}, withResult("<answer/></answer>"))).toContain(`<answer/><${SPACE}/answer>`);
  });

  test("a message with too many is refused", () => {
    expect(() => render({}, [user("<|over|>".repeat(200_001))])).toThrow(/over 200000 tags/);
  });
});

describe("an answer with reasoning tags", () => {
  const parts = { text: "{{ m.content.split('</think>')[-1] }}" };
  const shown = (text) => render(parts, [user("Hi"), assistant(text), user("More")]).replaceAll(SPACE, "");

  test("keeps what stands before a quoted one", () => {
    expect(shown("It ends with </think>, as usual.")).toContain("model\nIt ends with </think>, as usual.");
  });

  test("is read by the template as reasoning if it starts with one", () => {
    expect(shown("<think>Hm.</think>It ends with </think>.")).toContain("model\nIt ends with </think>.");
  });

  test("is whole where the template deletes /think", () => {
    const deleting = { ...parts, user: "{{ m.content.replace('/think', '') }}" };
    const prompt = render(deleting, [user("Quote </think>.")]);
    expect(parse(/Quote.*\./.exec(prompt)[0], { format: "hermes", prompt }).content).toBe("Quote </think>.");
  });
});

describe("a file that the model copies", () => {
  const template = createTemplate(chatTemplate({ tool: "FROM{{ m.content }}UPTO" }), {
    controlTokens: ["[X]", "</s>"],
  });
  const files = fc.string({
    unit: fc.constantFrom("<|over|>", "[X]", "</s>", "<", "</", "[", SPACE, "a", "\\u200b", "\\", '"'),
    minLength: 1,
  });
  const spelt = (json) => json.replaceAll(SPACE, "\\u200b");
  const outputs = {
    hermes: (text) => `<tool_call>${JSON.stringify({ name: "f", arguments: { text } })}</tool_call>`,
    qwen25: (text) => spelt(outputs.hermes(text)),
    qwen3_coder: (text) =>
      `<tool_call>\n<function=f>\n<parameter=text>\n${text}\n</parameter>\n</function>\n</tool_call>`,
  };

  test.each(Object.keys(outputs))("comes back byte for byte in %s, however the output is split", (format) => {
    const property = fc.property(files, fc.integer({ min: 1, max: 9 }), (text, size) => {
      const file = `(${text})`;
      const prompt = template.render({ messages: withResult(file) });
      const [, seen] = /FROM(.*)UPTO/s.exec(prompt);
      const output = `<think>${seen}</think>${seen}${outputs[format](seen)}`;
      const parser = createParser({ format, prompt });
      const events = [
        ...output.match(new RegExp(`.{1,${size}}`, "gs")).flatMap((chunk) => parser.push(chunk)),
        ...parser.finish("stop"),
      ];
      const joined = (type) => events.map((event) => (event.type === type ? (event.text ?? event.delta) : "")).join("");
      expect([joined("reasoning"), joined("text")]).toEqual([file, file]);
      expect(JSON.parse(joined("tool-call-delta"))).toEqual({ text: file });
      expect(events.at(-1).arguments).toBe(joined("tool-call-delta"));
    });
    fc.assert(property, { seed: 22, numRuns: 200 });
  });

  test("is left alone by a parser whose prompt has no escape", () => {
    const text = `<${SPACE}|over|>`;
    expect(parse(text, { format: "hermes", prompt: `a${SPACE}b` }).content).toBe(text);
  });
});
