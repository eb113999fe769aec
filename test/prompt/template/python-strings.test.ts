import { writeCalls } from "toolsift/grammar";
import { createTemplate } from "toolsift/template";
import { expect, test } from "vitest";

// The right sides are Python 3's `repr`.
test.each([
  ["it's", `"it's"`],
  [`it's "so"\n\x7f\xa0`, String.raw`'it\'s "so"\n\x7f\xa0'`],
  ["é😀\u200d\u200b\u2028\u3000\u{e0001}", String.raw`'é😀\u200d\u200b\u2028\u3000\U000e0001'`],
])("a template and a written call both spell %j as Python does", (text, spelt) => {
  const template = createTemplate("{{ [text] }}{% for m in messages %}{{ m.content }}{% endfor %}");
  expect(template.render({ messages: [{ role: "user", content: "x" }], text })).toBe(`[${spelt}]x`);
  expect(writeCalls([{ name: "f", arguments: { a: [text] } }], { format: "lfm2" })).toContain(`[${spelt}]`);
});

test("an escaped control token stays one that the parser finds", () => {
  const template = createTemplate("{% for m in messages %}{{ [m.content] }}<|end|>{% endfor %}");
  expect(template.render({ messages: [{ role: "user", content: "<|end|>" }] })).toBe("['<\u200b|end|>']<|end|>");
});
