// `relay` from socket to socket: the CPU time of a proxy that serves 200 streams on loopback, beside one that only
// pipes their bytes. The upstream and the clients are in this process, and are not counted.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { Agent, createServer, get } from "node:http";
import { buffer } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";
import { contentOf } from "../../test/support/wire.mjs";
import { resultOf } from "../race.mjs";
import { WRITERS } from "../workloads/markup.mjs";
import { readsOf } from "../workloads/replies.mjs";
import { prose, sourceCode } from "../workloads/text.mjs";

const STREAMS = 200;
const WAYS = ["byte pipe", "relay", "fetch and respond"];
/** The ways take turns at this many tokens of the reply. */
const STEPS_PER_ROUND = 100;

const text = prose(9000, 2);
const input = { path: "src/store.js", content: sourceCode(7000, 4) };
const PROSE = { output: text, expected: { reasoning: "", text, arguments: "" } };
/** Each reply as the model writes it, and as a client must read it. */
const REPLIES = {
  prose: PROSE,
  // As when the server decodes speculatively, or the proxy is busy.
  "four tokens a read": { ...PROSE, perStep: 4 },
  "a held call": {
    output: WRITERS.hermes({ calls: [{ name: "write_file", input }], content: "" }),
    expected: { reasoning: "", text: "", arguments: JSON.stringify(input) },
  },
};

/** A server that, like a model, gives each open stream its tokens in steps. */
async function startUpstream(frames) {
  const responses = [];
  const server = createServer((_, response) => {
    response.flushHeaders();
    responses.push(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, responses, frames, url: `http://127.0.0.1:${server.address().port}` };
}

/** Opens the streams of one way. `step` sends each its next frames, and waits until the proxy has dealt with them. */
async function openStreams(way, proxy, upstream, agent) {
  const url = `http://127.0.0.1:${proxy.port}/${encodeURI(way)}`;
  const messages = Array.from({ length: STREAMS }, () => new Promise((resolve) => get(url, { agent }, resolve)));
  const bodies = messages.map(async (message, at) =>
    at === 0 ? buffer(await message) : once((await message).resume(), "end"),
  );
  while (upstream.responses.length < STREAMS) await nextTurn();
  const responses = upstream.responses.splice(0);
  return {
    async step(from, to) {
      const frames = upstream.frames.slice(from, to);
      for (const response of responses) for (const frame of frames) response.write(frame);
      await nextTurn();
      await proxy.cpuTime();
    },
    async end(expected) {
      for (const response of responses) response.end();
      const [body] = await Promise.all(bodies);
      if (way === "byte pipe") assert(body.equals(Buffer.concat(upstream.frames)));
      else assert.deepEqual(contentOf(body), expected);
    },
  };
}

async function startProxy(upstream) {
  const child = fork(new URL("../probes/proxy.mjs", import.meta.url), [upstream.url]);
  const [port] = await once(child, "message");
  return {
    child,
    port,
    /** In microseconds. */
    async cpuTime() {
      child.send("time");
      const [{ user, system }] = await once(child, "message");
      return user + system;
    },
  };
}

async function measure({ output, expected, perStep = 1 }, context) {
  const [tokens] = await context.tokenize([output]);
  const upstream = await startUpstream(readsOf("vLLM", tokens, 1));
  const agent = new Agent({ keepAlive: true });
  const lanes = [];
  for (const way of context.quick ? WAYS.slice(0, 2) : WAYS) {
    const proxy = await startProxy(upstream);
    lanes.push({ way, proxy, streams: await openStreams(way, proxy, upstream, agent), samples: [] });
  }
  const { length } = upstream.frames;
  for (let from = 0; from < length; from += STEPS_PER_ROUND)
    for (const { proxy, streams, samples } of lanes) {
      const to = Math.min(from + STEPS_PER_ROUND, length);
      const before = await proxy.cpuTime();
      for (let at = from; at < to; at += perStep) await streams.step(at, at + perStep);
      const spent = (await proxy.cpuTime()) - before;
      // The first round warms the proxy up.
      if (from > 0) samples.push((spent * 1000) / STREAMS / (to - from));
    }
  for (const { proxy, streams } of lanes) {
    await streams.end(expected);
    proxy.child.disconnect();
  }
  agent.destroy();
  upstream.server.close();
  return Object.fromEntries(lanes.map(({ way, samples }) => [way, resultOf(samples)]));
}

export default async function* relays(context) {
  for (const [name, reply] of Object.entries(REPLIES))
    if (context.wants(name)) yield { name, unit: "ns of CPU a token", results: await measure(reply, context) };
}
