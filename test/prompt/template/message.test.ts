import { parse } from "toolsift";
import { createTemplate, toMessage } from "toolsift/template";
import { expect, test } from "vitest";
import { chatTemplate, result, tools, user } from "./templates.ts";

const template = createTemplate(chatTemplate());
const read = (output, reason = "stop") => toMessage(parse(output, { format: template.format, tools }, reason));

test("a parsed turn is rendered again as the model wrote it", () => {
  const output = '<muse>Hm.</muse>On it.<do>{"name": "book", "arguments": {"seats": 2.0}}</do>';
  const message = read(output);
  const prompt = template.render({ messages: [user("Hi"), message, result(message.tool_calls[0].id, "Done.")], tools });
  expect(prompt).toContain(`model\n${output}<|over|>`);
});

test("a plain answer has no other field", () => {
  expect(read("Yes.")).toEqual({ role: "assistant", content: "Yes." });
});

test.each([
  ["cut after a whole value", '{"place": "Nook"', "length"],
  ["cut inside a value", '{"place": "No', "length"],
  ["malformed", '{"place": "Nook" ? }}</do>', "stop"],
])("a call that is %s does not pass for whole", (_, rest, reason) => {
  const [{ function: called }] = read(`<do>{"name": "book", "arguments": ${rest}`, reason).tool_calls;
  expect(called.arguments).toContain('"No');
  expect(() => JSON.parse(called.arguments)).toThrow();
});

test("anything but a result is refused", () => {
  expect(() => toMessage("Yes.")).toThrow(expect.objectContaining({ code: "invalid-option" }));
});
