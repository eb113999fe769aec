import { readFileSync } from "node:fs";
import { createTemplate } from "toolsift/template";
import { expect, test } from "vitest";
import { tools, user } from "./templates.ts";

const everyMessage = "{% for m in messages %}{{ m.content }}{% endfor %}";
const render = (source, request) =>
  createTemplate(source + everyMessage).render({ messages: [user("Hi")], ...request });
const refusal = (message) =>
  expect.objectContaining({ code: "template-refused", message: expect.stringMatching(message) });

/** Each text is what jinja2 3.1.6 wrote, in the environment that transformers sets up, at midnight. */
const cases = readFileSync(new URL("python-jinja.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test.each(cases)("$source runs as in Python", ({ source, text }) => {
  expect(render(source)).toBe(`${text}Hi`);
});

test("tools and documents are None where there are none, as in transformers", () => {
  expect(render("{{ tools is none }} {{ documents is none }} ")).toBe("True True Hi");
});

test("a template reaches nothing of JavaScript's", () => {
  const reads = ["messages", "messages[0]", "''", "range", "namespace()", "1.0"].flatMap((value) =>
    ["constructor", "__proto__", "toString"].map((name) => `{{ (${value}).${name} is defined }}`),
  );
  expect(render(reads.join(""))).toBe(`${"False".repeat(reads.length)}Hi`);
});

test("a template may change its own lists, and not the caller's", () => {
  expect(render("{% set l = [1] %}{% set _ = l.append(2) %}{{ l.pop(0) }}{{ l }}")).toBe("1[2]Hi");
  const documents = [{ a: 1 }];
  for (const change of ["documents.pop()", "documents[0].update(b=2)"])
    expect(() => render(`{{ ${change} if documents }}`, { documents, tools })).toThrow(refusal(/cannot change/));
  expect(documents).toEqual([{ a: 1 }]);
});

const doubled = (start, next, times, end = "") =>
  `{% set n = namespace(v=${start}) %}{% for _ in range(${times}) %}{% set n.v = ${next} %}{% endfor %}${end}`;

test.each([
  ["raises", '{{ raise_exception("Too rude") }}', /failed: Too rude/],
  ["uses an unknown filter", "{{ 1 | nonesuch }}", /no filter named nonesuch/],
  ["compares a string with a number", "{{ 'a' < 1 }}", /cannot compare a string with a number/],
  ["loops for too long", "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", /too long/],
  ["makes a huge range", "{{ range(10 ** 9) }}", /at most 100000 items/],
  ["recurses without end", "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", /call stack/],
  ["branches without end", "{% macro f(n) %}{{ f(n - 1) ~ f(n - 1) if n }}{% endmacro %}{{ f(60) }}", /too long/],
  ["repeats a string", "{{ 'x' * 10 ** 8 }}", /too long/],
  ["doubles a list", doubled("[1]", "n.v + n.v", 99), /too long/],
  ["lists a doubled string", doubled("'x'", "n.v ~ n.v", 22, "{{ n.v | list }}"), /too long/],
  ["prints a doubled string", doubled("'x'", "n.v ~ n.v", 28, "{{ n.v }}"), /too long/],
  ["replaces a string into itself", doubled("'xx'", "n.v | replace('x', n.v)", 9), /too long/],
  ["writes shared lists as JSON", doubled("[1]", "[n.v, n.v]", 40, "{{ n.v | tojson }}"), /too long/],
  ["prints shared lists", doubled("[1]", "[n.v, n.v]", 40, "{{ n.v }}"), /too long/],
  [
    "compares shared lists",
    doubled("[[1], [1]]", "[[n.v[0], n.v[0]], [n.v[1], n.v[1]]]", 40, "{{ n.v[0] == n.v[1] }}"),
    /too long/,
  ],
])("a template that %s is stopped with a typed error", (_, source, message) => {
  const template = createTemplate(source + everyMessage);
  expect(() => template.render({ messages: [user("Hi")] })).toThrow(refusal(message));
  expect(template.format).toBeUndefined();
});
