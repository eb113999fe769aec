// The CPU time of an agent's whole turns through `toolsift serve`, with its default settings, beside a proxy that only
// parses the request, writes it anew and pipes the reply. In each round, new conversations take two turns: a short
// reply, then the same history again and a longer one. Every prompt and reply is checked.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { createTemplate } from "toolsift/template";
import { framesFor, SERVERS } from "../../test/support/wire.mjs";
import { hasPeers, withRig } from "../gateway/rig.mjs";
import { CONTEXT, MODEL, QWEN3 } from "../gateway/upstream.mjs";
import { expectSame } from "../outcome.mjs";
import { resultOf } from "../race.mjs";
import { agentTools, CLIENTS, history, step } from "../workloads/agent.mjs";
import { WRITERS } from "../workloads/markup.mjs";
import { collectedTemplate } from "../workloads/recorded.mjs";
import { prose, sourceCode } from "../workloads/text.mjs";

const AGENTS = 8;
const WARM_UP_ROUNDS = 8;
/** Long enough for a proxy to read each frame alone. */
const PAUSE_MS = 2;

const USUAL = { historyBytes: 100_000, toolCount: 25, client: "Chat", config: QWEN3, format: "hermes" };
const gptOss = collectedTemplate("llamacpp--openai-gpt-oss-120b.jinja");
const CASES = {
  "125 KB, 25 tools": USUAL,
  "strict tools": { ...USUAL, strict: true },
  "400 KB, 100 tools": { ...USUAL, historyBytes: 320_000, toolCount: 100 },
  "gpt-oss's template": gptOss && { ...USUAL, config: { chat_template: gptOss }, format: "harmony" },
  "Anthropic client": { ...USUAL, client: "Anthropic" },
  "chat upstream, Chat client": { ...USUAL, isChat: true },
  "chat upstream, Anthropic client": { ...USUAL, isChat: true, client: "Anthropic" },
  "chat upstream, leaked calls": { ...USUAL, isChat: true, client: "Anthropic", leaks: true },
};

/** Characters of prose, and then of the call's file. They come to about 65 and 300 tokens. */
const REPLY_LENGTHS = [
  [65, 70],
  [300, 730],
];

/** A provider's text, and then any call that it has parsed itself. */
function providerFrames(words, name, pieces = []) {
  const chunk = (delta, finish_reason = null) => {
    const fields = { id: "chatcmpl-Zk3vQ8rT1bXw7LmN", object: "chat.completion.chunk", created: 1798185600 };
    return `data: ${JSON.stringify({ ...fields, model: MODEL, choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
  };
  const call = (fields) => chunk({ tool_calls: [{ index: 0, ...fields }] });
  return [
    chunk({ role: "assistant", content: "" }),
    ...words.map((content) => chunk({ content })),
    ...(name ? [call({ id: "call_Zk3vQ8rT", type: "function", function: { name, arguments: "" } })] : []),
    ...pieces.map((piece) => call({ function: { arguments: piece } })),
    `${chunk({}, name ? "tool_calls" : "stop")}data: [DONE]\n\n`,
  ];
}

async function loadReply([proseLength, codeLength], { format, isChat, leaks }, tokenize) {
  const text = prose(proseLength, 1);
  const call = { name: "tool_0", input: { path: "src/store.js", content: sourceCode(codeLength, 1) } };
  const output =
    format === "harmony"
      ? WRITERS.harmony({ reasoning: text, calls: [call], content: "" })
      : `${text}\n\n${WRITERS[format]({ calls: [call], content: "" })}`;
  const [tokens, words, pieces] = await tokenize([output, text, JSON.stringify(call.input)]);
  if (leaks) return { text, call, leaked: output, frames: providerFrames(tokens) };
  return { text, call, frames: isChat ? providerFrames(words, call.name, pieces) : framesFor(SERVERS.vLLM, tokens) };
}

/** Throws unless a Chat or Anthropic stream has the reply's words and its call's arguments. */
function checkReply(stream, { text, call }) {
  const deltas = [...stream.matchAll(/^data: ({.*)$/gm)]
    .map(([, json]) => JSON.parse(json))
    .map((frame) => frame.choices?.[0]?.delta ?? frame.delta ?? {});
  const joined = (read) => deltas.map((delta) => read(delta) ?? "").join("");
  assert.equal(joined((delta) => delta.reasoning_content ?? delta.content ?? delta.text).trim(), text);
  const written = joined((delta) => delta.tool_calls?.[0].function.arguments ?? delta.partial_json);
  assert.equal(written && JSON.stringify(JSON.parse(written)), call ? JSON.stringify(call.input) : "");
}

/** Returns a function that throws unless the upstream got these messages. */
function requestCheck(messages, tools, { isChat, client }, template) {
  const results = (list) => list.filter(({ role }) => role === "tool").map(({ content }) => content);
  if (isChat) return (sent) => assert.deepEqual(results(sent.messages), results(messages));
  const shown = tools.map(({ type, function: { strict: _, ...rest } }) => ({ type, function: rest }));
  // An Anthropic request that does not ask for thinking has it off.
  const variables = client === "Anthropic" ? template.thinkingVariables(false) : {};
  const prompt = template.render({ messages, tools: shown, ...variables });
  return (sent) => {
    expectSame(sent.prompt, prompt, "The prompt");
    // The stand-in's tokens have at most four characters, and a real server would refuse more than its context.
    assert.ok(prompt.length / 4 + sent.max_tokens <= CONTEXT, "The limit does not fit beside the prompt.");
  };
}

/** One turn of every agent. Returns the proxy's CPU ms for each: until the upstream has the request, and after. */
async function takeTurn({ name, proxy }, route, asks, reply) {
  const bodies = asks.map(({ body }) => JSON.stringify(name === "llms" ? { ...body, model: `local,${MODEL}` } : body));
  const before = await proxy.used();
  const streams = [];
  for (const body of bodies) streams.push(await proxy.open(route, body));
  await sleep(PAUSE_MS);
  const between = await proxy.used();
  for (const frame of reply.frames.slice(0, -1)) {
    for (const { source } of streams) source.write(frame);
    await sleep(PAUSE_MS);
  }
  for (const { source } of streams) source.end(reply.frames.at(-1));
  const received = await Promise.all(streams.map((stream) => stream.received));
  const after = await proxy.used();

  for (const [at, { sent }] of streams.entries())
    if (name === "floor") assert.ok(String(sent) === bodies[at] && received[at].endsWith(reply.frames.join("")));
    else {
      asks[at].check(JSON.parse(sent));
      // The peer reads no markup, and passes a leaked call on as text.
      checkReply(received[at], name === "llms" && reply.leaked ? { text: reply.leaked } : reply);
    }
  return { requests: (between.cpu - before.cpu) / 1000 / AGENTS, replies: (after.cpu - between.cpu) / 1000 / AGENTS };
}

async function* measure(name, setting, { quick, tokenize }, start) {
  const { historyBytes, toolCount, strict, client, config, isChat } = setting;
  const template = createTemplate(config);
  const tools = agentTools(toolCount, strict);
  const replies = await Promise.all(REPLY_LENGTHS.map((lengths) => loadReply(lengths, setting, tokenize)));
  const ask = (messages) => ({
    body: CLIENTS[client].body(MODEL, messages, tools),
    check: requestCheck(messages, tools, setting, template),
  });

  const kinds = { floor: "floor", toolsift: isChat ? "chat gateway" : "gateway" };
  if (isChat && client === "Anthropic" && hasPeers()) kinds.llms = "llms";
  const lanes = [];
  for (const [name, kind] of Object.entries(kinds)) lanes.push({ name, proxy: await start(kind), rounds: [] });

  const [first, last] = quick ? [-2, 3] : [-WARM_UP_ROUNDS, 11];
  for (let round = first; round < last; round++) {
    const seeds = Array.from({ length: AGENTS }, (_, at) => (round - first) * AGENTS + at + 1);
    const histories = seeds.map((seed) => history(historyBytes, toolCount, seed));
    const added = (at) => step("call_last", replies[0].text, replies[0].call, 2000, seeds[at]);
    const asks = [histories.map(ask), histories.map((messages, at) => ask([...messages, ...added(at)]))];
    for (const lane of round % 2 ? lanes.toReversed() : lanes) {
      const one = await takeTurn(lane, CLIENTS[client].route, asks[0], replies[0]);
      const two = await takeTurn(lane, CLIENTS[client].route, asks[1], replies[1]);
      if (round >= 0) lane.rounds.push({ requests: one.requests + two.requests, replies: one.replies + two.replies });
    }
  }
  const row = (part, read) => ({
    name: `${name}: ${part}`,
    unit: "CPU ms",
    results: Object.fromEntries(lanes.map((lane) => [lane.name, resultOf(lane.rounds.map(read))])),
  });
  yield row("requests", ({ requests }) => requests);
  yield row("replies", ({ replies }) => replies);
  yield row("two turns", ({ requests, replies }) => requests + replies);
}

export default async function* turns(context) {
  for (const [name, setting] of Object.entries(CASES))
    if (setting && context.wants(name))
      yield* withRig((start) => measure(name, setting, context, start), setting.config);
}
