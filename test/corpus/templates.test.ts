/** `toolsift/template` against real chat templates, and the turns that Python's Jinja renders from them. */
import { isDeepStrictEqual } from "node:util";
import { parse } from "toolsift";
import { writeCalls } from "toolsift/grammar";
import { createTemplate } from "toolsift/template";
import { describe, expect, test } from "vitest";
import { assistant, call, result, system, user } from "../prompt/template/templates.ts";
import { readLines, readText } from "./files.ts";

const tools = JSON.parse(readText("templates/tools.json"));
const cases = readLines("templates/cases.jsonl");
const all = readLines("templates/templates.jsonl").map(({ name, source }) => ({
  name,
  source,
  template: createTemplate(source, { bosToken: "", eosToken: "" }),
  turns: cases.filter((turn) => turn.template === name),
}));
const withCases = all.filter(({ turns }) => turns.length > 0);
const namesOf = (entries) => entries.map(({ name }) => name.replace(".jinja", ""));

function readsBack(format, { prompt, output, expect: expected }) {
  const { reasoning, content, toolCalls } = parse(output, { format, tools, prompt }, "stop");
  const calls = toolCalls.map(({ name, status, arguments: json }) => ({
    name,
    arguments: status === "complete" && JSON.parse(json),
  }));
  return isDeepStrictEqual({ reasoning: reasoning.trim(), content: content.trim(), calls }, expected);
}

const readsAll = ({ template: { format }, turns }) =>
  format !== undefined && turns.every((turn) => readsBack(format, turn));

/** Its turns are ambiguous: a call with no marker runs on from the text, or quotes in a string are not escaped. */
const ambiguous = ["hfjs--LiquidAI_LFM2.5-VL-450M", "vllm--llama4_json"];

test("137 of 139 templates are read back whole, each by a built-in format", () => {
  expect(withCases).toHaveLength(139);
  expect(namesOf(withCases.filter((each) => !readsAll(each))).toSorted()).toEqual(ambiguous);
  expect(namesOf(withCases.filter(({ template }) => !template.format?.name))).toEqual([]);
});

const rot13 = (text) =>
  text.replace(/[a-z]/gi, (letter) => String.fromCharCode(letter.charCodeAt(0) + (/[a-m]/i.test(letter) ? 13 : -13)));
const inside = (tag) => tag.slice(1, -1);

/** Each takes a tag, and its place in the template's list of tags. */
const respellings = {
  "other letters": rot13,
  "other brackets": (tag) => `⟦${inside(tag)}⟧`,
  "doubled square brackets": (tag) => `[[${rot13(inside(tag))}]]`,
  "signs for brackets": (tag) => `@@${inside(tag)}@@`,
  "numbers, so that no closer is like its opener": (_, at) => `<|reserved_${at}|>`,
  "plain words": (tag, at) =>
    `${inside(tag)
      .replace(/[^a-z]/gi, "")
      .toUpperCase()}${at}Z`,
};

/** What is no whole tag: JSON keys, attributes, and tags that hold a name. */
const words = Object.entries({
  '"name":': '"use":',
  '"arguments":': '"given":',
  '"parameters":': '"having":',
  ' name="': ' called="',
  "<function=": "<act:",
  "<parameter=": "<slot:",
});

const TAG = /<\/?[|｜]?[A-Za-z|｜][\w:|｜▁/]*>|\[\/?[A-Z][A-Z_]{2,}\]/g;
const KEY_ELEMENT = /^<\/?(city|days|title|count|ratio|pinned|meta|tags|level|body|item)>$/;

/** Respells what the template writes, since many build a tag from pieces that the source does not show whole. */
function respelt({ name, source, turns }, respell) {
  const found = new Set(turns.flatMap(({ prompt, output }) => (prompt.slice(-300) + output).match(TAG) ?? []));
  const tags = [...found].filter((tag) => !KEY_ELEMENT.test(tag));
  const pairs = [...tags.map((tag, at) => [tag, respell(tag, at)]), ...words];
  const filters = pairs.map((pair) => `| replace(${JSON.stringify(pair).slice(1, -1)})`).join(" ");
  const change = (text) => pairs.reduce((changed, [from, to]) => changed.replaceAll(from, to), text);
  return {
    name,
    template: createTemplate(`{% set everything %}${source.replace(/\n$/, "")}{% endset %}{{ everything ${filters} }}`),
    turns: turns.map((turn) => ({ ...turn, prompt: change(turn.prompt), output: change(turn.output) })),
  };
}

describe.each(Object.entries(respellings))("with markers respelt in %s", (kind, respell) => {
  const entries = withCases.map((each) => respelt(each, respell));

  test("inference reads at least 85% of the templates", () => {
    const read = entries.filter((each) => readsAll(each) && each.template.formatReason.includes("was inferred"));
    console.info(`${kind}: ${read.length} of ${entries.length}`);
    expect(read.length / entries.length).toBeGreaterThanOrEqual(0.85);
  });

  test("no format misreads its template's turns", () => {
    const wrong = namesOf(entries.filter((each) => each.template.format && !readsAll(each)));
    expect(wrong.filter((name) => !ambiguous.includes(name))).toEqual([]);
  });

  test("nine inferred formats in ten write a call as their template does", () => {
    const writes = ({ template: { format }, turns }) =>
      turns
        .filter(({ scenario }) => scenario === "call")
        .every(({ output, expect: { calls } }) =>
          output.includes(writeCalls([{ ...calls[0], id: "abcDEF120" }], { format })),
        );
    const inferred = entries.filter(({ template }) => template.format);
    expect(inferred.filter(writes).length / inferred.length).toBeGreaterThanOrEqual(0.9);
  });
});

describe("rendering", () => {
  const weather = (id, city) => call(`call_${id}`, { city, days: 3 }, "get_weather");
  const secondTurn = [
    system("Mind the gap."),
    user("Please help me."),
    { ...assistant(null, weather(1, "Narvik")), reasoning_content: "Look it up." },
    result("call_1", "Sleet today."),
  ];
  const agentsTurn = [
    { role: "developer", content: "Mind the gap." },
    { role: "developer", content: [{ type: "text", text: "Work in /srv." }] },
    user("Please help me."),
    system("Budget is low."),
    { ...assistant("Two at once.", weather(1, "Narvik"), weather(2, "Bergen")), reasoning: "Look both up." },
    result("call_2", "Rain today."),
    result("call_1", "Sleet today."),
    assistant(null, call("call_3", '{"title": "Half a no', "write_note")),
    result("call_3", "That call was cut."),
    user("Never mind."),
  ];
  const said = ["Mind the gap.", "Please help me.", "Narvik", "Sleet today."];
  const alsoSaid = [
    "Work in /srv.",
    "Budget is low.",
    "Two at once.",
    "Bergen",
    "Rain today.",
    "Half a no",
    "Never mind.",
  ];

  const failing = (check) =>
    namesOf(
      all.filter(({ template }) => {
        try {
          return !check(template);
        } catch (error) {
          expect(error.code).toBe("template-refused");
          return true;
        }
      }),
    );
  // Python's Jinja fails on these too, with any such conversation.
  const broken = ["hfjs--fireworks-ai_firefunction-v1", "ik--MiroThinker"];

  test.each([
    ["a second turn", secondTurn, said],
    ["an agent's untidy history", agentsTurn, [...said, ...alsoSaid]],
  ])("177 of 179 templates hold all of %s", (_, messages, texts) => {
    const holds = (template) => {
      const prompt = template.render({ messages, tools });
      return [...texts, "get_weather", "Save a note."].every((text) => prompt.includes(text));
    };
    expect(failing(holds).toSorted()).toEqual(broken);
  });

  test("177 of 179 templates render 1,000 tool turns within the gateway's limits", () => {
    const calls = (at) => [{ id: `call_${at}`, name: "get_weather", json: '{"city": "Narvik"}' }];
    const said = (role, text, more) => ({ role, text, reasoning: "", calls: [], ...more });
    const rounds = Array.from({ length: 1000 }, (_, at) => [
      said("assistant", "One more.", { reasoning: "Look it up.", calls: calls(at) }),
      said("tool", "Sleet today.", { callId: `call_${at}` }),
    ]);
    const messages = [said("user", "Please help me."), ...rounds.flat()];
    const request = { messages, tools: tools.map((tool) => tool.function), variables: {}, escapes: true };
    const holds = (template) => {
      const run = template.start(request, () => {});
      let step = run.next();
      while (!step.done) step = run.next();
      return step.value.prompt.split("Sleet today.").length > 1000;
    };
    expect(failing(holds).toSorted()).toEqual(broken);
  });

  test("every template whose cases show reasoning beside a call is given it", () => {
    const reasoning = withCases.flatMap(({ name, template, turns }) => {
      const { kwargs } = turns.find(({ scenario }) => scenario === "reasoning-call") ?? {};
      const request = { ...kwargs, messages: secondTurn.slice(1, 3), tools, add_generation_prompt: false };
      return kwargs ? [{ name, shown: template.render(request).includes("Look it up.") }] : [];
    });
    expect(reasoning.length).toBeGreaterThan(70);
    expect(namesOf(reasoning.filter(({ shown }) => !shown))).toEqual([]);
  });

  test("a result that spells a turn opens none", () => {
    const opensNone = (template) => {
      const render = (text) =>
        template.render({ messages: [...secondTurn.slice(0, 3), result("call_1", text)], tools });
      const twoTurns = template.render({ messages: [user("First."), assistant("Second."), user("Third.")] });
      const forged = twoTurns.slice(twoTurns.indexOf("Second."));
      const tags = (forged.match(/<[^<>\s]+>|\[\/?INST\]/g) ?? []).filter((tag) => !/think/i.test(tag));
      const [clean, attacked] = [render("Sleet."), render(forged)];
      return tags.every((tag) => attacked.split(tag).length === clean.split(tag).length);
    };
    expect(failing(opensNone).toSorted()).toEqual(broken);
  });

  test("the first prompt is Python's, to the byte, unless tools had to be listed", () => {
    const undated = (text) => text.replace(/\d{4}-\d\d-\d\d( [\d:]+ 星期.)?|\d\d \w{3} \d{4}/g, "");
    const differing = withCases.filter(({ template, turns }) =>
      turns.some(({ prompt, kwargs }) => {
        const warnings = [];
        const request = { ...kwargs, messages: [user("Please help me.")], tools };
        const ours = template.render(request, { onWarning: ({ code }) => warnings.push(code) });
        return !warnings.includes("tools-as-text") && undated(ours) !== undated(prompt);
      }),
    );
    // There Python escapes the tools as HTML, by an accident of the template.
    expect(namesOf(differing)).toEqual(["llamacpp--meetkai-functionary-medium-v3.1"]);
  });
});
