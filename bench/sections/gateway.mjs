// `toolsift serve` through real sockets: what a token costs beside a byte pipe, what a large request costs, and
// whether 2,000 streams survive aborts and faults. Every reply is checked.
import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { frame, LAST_FRAMES, startProxy, startUpstream } from "../gateway/rig.mjs";
import { resultOf } from "../race.mjs";
import { loadCrowd } from "../workloads/index.mjs";
import { prose, sourceCode } from "../workloads/text.mjs";
import { TOOLS } from "../workloads/tools.mjs";

const CHAT = "/v1/chat/completions";
const QUESTION = { model: "qwen3", stream: true, max_tokens: 4096, messages: [{ role: "user", content: "Go on." }] };
const SMALL_REQUEST = JSON.stringify({ ...QUESTION, tools: TOOLS });

/** The text in a stream of Chat chunks, or of the upstream's own frames. */
const textIn = (stream) =>
  [...stream.matchAll(/^data: ({.*)$/gm)]
    .map(([, json]) => JSON.parse(json).choices?.[0])
    .map((choice) => choice?.delta?.content ?? choice?.text ?? "")
    .join("");

async function openAll(proxy, count, body = SMALL_REQUEST) {
  const streams = [];
  while (streams.length < count) streams.push(await proxy.open(CHAT, body));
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

/** An agent's request: turns of 4 KB, each a call and its result, and tools of about 500 bytes each. */
function largeRequest(scale) {
  const properties = { path: { type: "string", description: prose(80, 1) }, limit: { type: "integer" } };
  const tools = Array.from({ length: 100 * scale }, (_, n) => ({
    type: "function",
    function: { name: `tool_${n}`, description: prose(250, n), parameters: { type: "object", properties } },
  }));
  const turns = Array.from({ length: 100 * scale }, (_, n) => {
    const call = { id: `call_${n}`, type: "function", function: { name: "tool_1", arguments: '{"path":"a.js"}' } };
    return [
      { role: "assistant", content: prose(300, n), tool_calls: [call] },
      { role: "tool", tool_call_id: call.id, content: sourceCode(3700, n) },
    ];
  });
  return Buffer.from(JSON.stringify({ ...QUESTION, messages: [...QUESTION.messages, ...turns.flat()], tools }));
}

async function* requests({ quick }, start) {
  const sizes = [];
  for (const [name, scale] of Object.entries({ "400 KB, 100 tools": 1, "4 MB, 1,000 tools": 10 })) {
    const proxy = await start("gateway");
    async function cpuFor(body) {
      const before = await proxy.used();
      const { source, received } = await proxy.open(CHAT, body);
      source.end(frame("Done.") + LAST_FRAMES);
      assert.equal(textIn(await received), "Done.");
      return ((await proxy.used()).cpu - before.cpu) / 1000;
    }
    await cpuFor(SMALL_REQUEST);
    const body = largeRequest(scale);
    const before = await proxy.used({ collect: true });
    await cpuFor(body);
    const peak = (await proxy.used()).peak - before.resident;
    const samples = [];
    for (let round = 0; round < (quick ? 5 : 21); round++) samples.push(await cpuFor(body));
    sizes.push([name, { time: resultOf(samples), memory: { value: peak / 1e6 } }]);
  }
  const column = (key) => Object.fromEntries(sizes.map(([name, figures]) => [name, figures[key]]));
  yield { name: "a large request's time", unit: "CPU ms", results: column("time") };
  yield { name: "a large request's peak memory", unit: "MB", results: column("memory") };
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
    ["a large request", requests],
    ["2,000 streams", crowd],
  ]) {
    if (!context.wants(name)) continue;
    const upstream = await startUpstream();
    const proxies = [];
    try {
      yield* measure(context, async (kind) => {
        proxies.push(await startProxy(kind, upstream));
        return proxies.at(-1);
      });
    } finally {
      for (const proxy of proxies) proxy.stop();
      upstream.close();
    }
  }
}
