// However a model breaks its calls, a client of the gateway gets what the last request's prompt and output say
// together: no text twice, none lost, and no call that a retry replaced.
import assert from "node:assert/strict";
import * as formats from "../build/checked/dist/formats.js";
import { createGateway } from "../build/checked/dist/gateway.js";
import { writeCalls } from "../build/checked/dist/grammar.js";
import { mutate } from "./mutate.mjs";
import { parse } from "./product.mjs";

const withCalls = Object.values(formats).filter(({ calls }) => calls?.length);
const NAMES = ["get", "get_all"];
const parameters = { type: "object", properties: { city: { enum: ["Lima"] } }, required: ["city"] };
const PROMPT = "Answer:";

/** Each word is written once, so one that is sent twice shows. */
const wordsIn = (text) => text.match(/zq\d+x/g) ?? [];

const callTo = (format, name, city) => writeCalls([{ name, arguments: { city } }], { format });

function restOfCall(format, name, city) {
  const call = callTo(format, name, city);
  return call.slice(call.lastIndexOf(name) + name.length);
}

class Model {
  words = 0;

  constructor(format, random) {
    Object.assign(this, { format, random });
  }

  text() {
    return this.random.pick(["", " ", "\n"]) + (this.random.oneIn(3) ? "" : `zq${this.words++}x\n`);
  }

  damaged(text) {
    const { format, random } = this;
    return random.oneIn(2) ? text : mutate(random, text, [...(format.specialTokens ?? []), "<"], [format.sample]);
  }

  calls(count) {
    const { random } = this;
    const next = () =>
      this.damaged(callTo(this.format, random.pick(NAMES), random.pick(["Lima", "Rome"]))) + this.text();
    return Array.from({ length: count }, next).join("");
  }

  /** A whole reply, or the rest of one whose start is `head`. */
  write(head) {
    const { format, random } = this;
    const name = /get(_all)?$/.exec(head)?.[0];
    if (head !== "" && !name) return this.damaged(callTo(this.format, "get", "Lima").replace(/^.*?(?=get)/s, ""));
    if (name) {
      const rest = restOfCall(format, name, random.pick(["Lima", "Lima", "Rome"]));
      return this.damaged(rest) + this.text() + this.calls(random.below(2));
    }
    const first = (marker) => marker.oneOf?.[0] ?? marker;
    const [tags] = format.reasoning ?? [];
    const thought =
      tags && random.oneIn(2) ? first(tags.open) + this.text() + (random.oneIn(5) ? "" : first(tags.close)) : "";
    return thought + this.text() + this.calls(random.below(4));
  }
}

function readStream(wire) {
  const frames = [...wire.matchAll(/^data: (\{.*)/gm)].map(([, json]) => JSON.parse(json));
  const deltas = frames.flatMap(({ choices = [] }) => choices.map(({ delta }) => delta));
  const calls = [];
  for (const { index, function: part } of deltas.flatMap(({ tool_calls = [] }) => tool_calls)) {
    calls[index] ??= { name: part.name, arguments: "" };
    calls[index].arguments += part.arguments ?? "";
  }
  const joined = (field) => deltas.map((delta) => delta[field] ?? "").join("");
  const error = frames.find((frame) => frame.error)?.error;
  return { content: joined("content"), reasoning: joined("reasoning_content"), calls, error };
}

const gateways = new Map();
let current;

/** Reading a template takes longer than a reply, so each format has one gateway, which calls the latest `hooks`. */
function gatewayFor(format, hooks) {
  current = hooks;
  if (!gateways.has(format)) {
    const chatTemplate = `{{ messages[0].content }}{{ tools | tojson }}${PROMPT}`;
    const [generate, onReply] = ["generate", "onReply"].map((name) => (value) => current[name](value));
    gateways.set(format, createGateway({ chatTemplate, format, generate, onReply, onError() {} }));
  }
  return gateways.get(format);
}

export const retries = {
  // The model answers each request anew, so there is no input to shrink. A fault's message shows the requests.
  make: (random) => ({ input: "", format: random.pick(withCalls).name, required: random.oneIn(4) }),

  async check({ format: formatName, required }, random) {
    const format = withCalls.find(({ name }) => name === formatName);
    const model = new Model(format, random);
    const [requests, reports] = [[], []];
    const gateway = gatewayFor(format, {
      onReply: (report) => reports.push(report),
      generate({ prompt }) {
        const head = prompt.slice(prompt.indexOf(PROMPT) + PROMPT.length);
        const output = model.write(head).toWellFormed();
        requests.push({ head, output });
        return [...random.split([...output]).map((chunk) => chunk.join("")), { type: "finish", reason: "stop" }];
      },
    });
    const tools = NAMES.map((name) => ({ type: "function", function: { name, parameters, strict: true } }));
    const messages = [{ role: "user", content: "Hi" }];
    const request = { messages, tools, tool_choice: required ? "required" : "auto", stream: true };
    const reply = await gateway.fetch("http://gateway/v1/chat/completions", {
      method: "POST",
      body: JSON.stringify(request),
    });
    const got = readStream(await reply.text());
    try {
      assert.equal(reply.status, 200);
      assert.ok(requests.length <= 3, "there are more than two retries");
      assert.ok(required || !got.error, got.error?.message);
      assertOnce(got, requests);
      if (!got.error) assertAsLast(got, requests, { format, tools, startInReasoning: false }, reports[0]);
    } catch (error) {
      error.message += `\nafter ${JSON.stringify(requests)}\nthe client got ${JSON.stringify(got)}`;
      throw error;
    }
  },
};

function assertOnce({ content, reasoning }, requests) {
  // A damaged call may copy a word, but only within one output.
  const written = wordsIn(requests.map(({ output }) => output).join());
  for (const word of wordsIn(content + reasoning)) {
    assert.ok(written.includes(word), `${word} was sent twice`);
    written.splice(written.indexOf(word), 1);
  }
}

function assertAsLast(got, requests, options, { retries }) {
  const { head, output } = requests.at(-1);
  const isGood = ({ name, arguments: json }) => !NAMES.includes(name) || JSON.parse(json).city === "Lima";
  assert.ok(got.calls.every(isGood), "a call breaks its strict schema");
  const last = parse(head + output, options, "stop");
  // After a last try that failed, the reply may end at the broken call.
  if (retries.at(-1)?.outcome === "failed") {
    const name = NAMES.find((each) => head.endsWith(each));
    const isGoodTry = name && output.startsWith(restOfCall(options.format, name, "Lima"));
    // What follows a call can make it text or a draft, and a later call may be what failed.
    const isSound =
      last.toolCalls.length > got.calls.length &&
      last.toolCalls.every((call) => call.status === "complete" && isGood(call));
    assert.ok(!(isGoodTry && isSound && !(last.content + last.reasoning).includes(name)), "a good try was turned down");
    return;
  }
  const words = (text) => wordsIn(text).join();
  assert.equal(words(got.content), words(last.content), "the text differs");
  // Where a call is forced, reasoning that came after the unwanted text has been sent, and is left out of the prompt.
  if (retries.every(({ cause }) => cause !== "no-call")) {
    // So has a draft that was still in doubt, with the rest of its thought. Its markup starts with a symbol.
    const [thought] = parse(requests[0].output, options, "stop").segments;
    const [, fromDraft = ""] = thought?.type === "reasoning" ? thought.text.split(/([^\w\s].*)/s) : [];
    const isLeftOut = (word) => fromDraft.includes(word) && !(head + output).includes(word);
    const kept = wordsIn(got.reasoning).filter((word) => !isLeftOut(word));
    assert.equal(kept.join(), words(last.reasoning), "the reasoning differs");
  }
  const listed = (calls) => calls.filter(({ name }) => NAMES.includes(name)).map((call) => [call.name, call.arguments]);
  const complete = last.toolCalls.filter(({ status }) => status === "complete");
  assert.deepEqual(listed(got.calls), listed(complete.filter(isGood)));
}
