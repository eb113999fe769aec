// `toolsift serve` through real sockets: what a token costs beside a byte pipe, what a large request costs, and
// whether 2,000 streams survive aborts and faults. Every reply is checked.
import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { SERVERS } from "../../test/support/wire.mjs";
import { withRig } from "../gateway/rig.mjs";
import { MODEL } from "../gateway/upstream.mjs";
import { resultOf } from "../race.mjs";
import { agentTools, history } from "../workloads/agent.mjs";
import { loadCrowd } from "../workloads/index.mjs";
import { prose } from "../workloads/text.mjs";
import { TOOLS } from "../workloads/tools.mjs";

const { frame } = SERVERS.vLLM;
const LAST_FRAMES = SERVERS.vLLM.end(1).join("");
const CHAT = "/v1/chat/completions";
const QUESTION = { model: MODEL, stream: true, max_tokens: 4096, messages: [{ role: "user", content: "Go on." }] };
const SMALL_REQUEST = JSON.stringify({ ...QUESTION, tools: TOOLS });

/** The text in a stream of Chat chunks, or of the upstream's own frames. */
const textIn = (stream) =>
  [...stream.matchAll(/^data: ({.*)$/gm)]
    .map(([, json]) => JSON.parse(json).choices?.[0])
    .map((choice) => choice?.delta?.content ?? choice?.text ?? "")
    .join("");

async function openAll(proxy, count, body = SMALL_REQUEST) {
  const streams = [];
  while (streams.length < count) streams.push({ ...(await proxy.open(CHAT, body)), sent: undefined });
  return streams;
}

/** The proxy's CPU time for a token. The streams take turns slowly enough for it to read one frame at a time. */
async function tokenCost(kind, proxy, crowd) {
  const streams = await openAll(proxy, crowd.length);
  const before = await proxy.used();
  const { length } = crowd[0].chunks;
  for (let step = 0; step < length; step++) {
    for (const [at, { source }] of streams.entries()) source.write(frame(crowd[at].chunks[step]));
    await sleep(15);
  }
  const after = await proxy.used();
  for (const { source } of streams) source.end(LAST_FRAMES);
  for (const [at, { chunks, expected }] of crowd.entries())
    assert.equal(textIn(await streams[at].received), kind === "pipe" ? chunks.join("") : expected.content);
  return (after.cpu - before.cpu) / crowd.length / length;
}

async function* tokens({ quick, tokenize }, start) {
  const crowd = await loadCrowd({ name: "mixed", count: 200, length: 200 }, tokenize);
  const lanes = [];
  for (const kind of ["pipe", "gateway"]) lanes.push({ kind, proxy: await start(kind), samples: [] });
  // The first round warms up.
  for (let round = 0; round <= (quick ? 1 : 7); round++)
    for (const { kind, proxy, samples } of round % 2 ? lanes.toReversed() : lanes)
      samples.push(await tokenCost(kind, proxy, crowd));
  const results = Object.fromEntries(lanes.map(({ kind, samples }) => [kind, resultOf(samples.slice(1))]));
  yield { name: "200 streams, one frame a read", unit: "CPU µs a token", results };
}

/** A request far larger than the context, which the gateway therefore has counted too. */
async function* requests({ quick }, start) {
  const proxy = await start("gateway");
  async function cpuFor(body) {
    const before = await proxy.used();
    const { source, received } = await proxy.open(CHAT, body);
    source.end(frame("Done.") + LAST_FRAMES);
    assert.equal(textIn(await received), "Done.");
    return ((await proxy.used()).cpu - before.cpu) / 1000;
  }
  await cpuFor(SMALL_REQUEST);
  const body = JSON.stringify({ ...QUESTION, messages: history(3_200_000, 1000, 1), tools: agentTools(1000) });
  const before = await proxy.used({ collect: true });
  await cpuFor(body);
  const peak = (await proxy.used()).peak - before.resident;
  const samples = [];
  for (let round = 0; round < (quick ? 5 : 21); round++) samples.push(await cpuFor(body));
  const name = "a request of 4 MB and 1,000 tools";
  yield { name, unit: "CPU ms", results: { time: resultOf(samples) } };
  yield { name, unit: "MB", results: { peak: { value: peak / 1e6 } } };
}

/** What becomes of each stream in ten, and what its client must then have read. The other seven finish. */
const FATES = [
  { act: ({ client, source }) => Promise.all([once(source, "close"), client.destroy()]), reads: /^$/ },
  { act: ({ source }) => source.destroy(), reads: /"error".*\n\n$/ },
  { act: ({ source }) => source.end('data: {"error":{"message":"Out of memory"}}\n\n'), reads: /"error".*\n\n$/ },
];
const FINISH = {
  act: ({ source }, at) => source.end(frame(`${at}"}}</tool_call>`) + LAST_FRAMES),
  reads: /"finish_reason":"tool_calls".*\[DONE\]\n\n$/s,
};

async function* crowd(_, start) {
  const count = 2000;
  const proxy = await start("gateway");
  const before = await proxy.used({ collect: true });
  // A stream that kept its prompt would show here.
  const messages = [{ role: "user", content: prose(100_000, 1) }];
  const streams = await openAll(proxy, count, JSON.stringify({ ...QUESTION, messages, tools: TOOLS }));
  for (const [at, { source }] of streams.entries())
    source.write(frame(`Stream ${at}.`) + frame('<tool_call>{"name": "write_file", "arguments": {"path": "'));
  await sleep(500);
  const during = await proxy.used({ collect: true });

  for (const [at, stream] of streams.entries()) {
    const { act, reads } = FATES[at % 10] ?? FINISH;
    await act(stream, at);
    const received = await stream.received;
    assert.match(received, reads);
    if (received !== "") assert.equal(textIn(received), `Stream ${at}.`);
  }
  const metrics = await (await fetch(`${proxy.url}/metrics`)).text();
  for (const line of ["open_replies 0", 'outcome="aborted"} 200', 'outcome="error"} 400', 'outcome="calls"} 1400'])
    assert.ok(metrics.includes(`${line}\n`), `The metrics lack ${line}:\n${metrics}`);
  const after = await proxy.used({ collect: true });
  const megabytes = (bytes) => ({ value: bytes / 1e6 });
  yield {
    name: "2,000 streams, with aborts and faults",
    unit: "MB",
    results: {
      held: megabytes(during.held - before.held),
      resident: megabytes(during.resident),
      left: megabytes(after.held - before.held),
    },
  };
}

export default async function* gateway(context) {
  for (const [name, measure] of [
    ["200 streams", tokens],
    ["a request of 4 MB", requests],
    ["2,000 streams", crowd],
  ])
    if (context.wants(name)) yield* withRig((start) => measure(context, start));
}
