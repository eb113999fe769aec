// One set of upstream scripts through every reply path. A real client must read the same from each.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { wrapLanguageModel } from "ai";
import { toolsiftMiddleware } from "toolsift/ai-sdk";
import { createGateway } from "toolsift/gateway";
import { createTranscoder, respond } from "toolsift/http";
import { relay } from "toolsift/node";
import { afterAll, describe, expect, test } from "vitest";
import { listen, serve } from "../gateway/command.ts";
import { mockUpstream } from "../gateway/upstreams.ts";
import { aiModels, askAi, protocols } from "./clients.js";
import { loopback } from "./loopback.js";
import { chatDelta, replay, sse } from "./upstreams.js";

const OPEN = '<tool_call>{"name": "weather", "arguments": {"city": ';
const CALL = `${OPEN}"Oslo"}}</tool_call>`;
const OSLO = { city: "Oslo" };
const SECRET = "db.internal:5432";

const text = (output) => output.match(/.{1,4}/gs).map((content) => chatDelta({ content }));
const thought = (reasoning_content) => chatDelta({ reasoning_content });
const parsed = (json, id = "own") =>
  chatDelta({ tool_calls: [{ index: 0, id, type: "function", function: { name: "weather", arguments: json } }] });
const end = (reason = "stop") => chatDelta({}, reason);

/**
 * Each has the upstream's frames, and what the client reads: `ran` lists the calls that it ran. `asks` changes the
 * client's request. `except` names paths on which the provider's own package reads the frames, and refuses them.
 */
const SCRIPTS = {
  "reasoning, text and a call": {
    frames: [...text(`<think>Hm.</think>So.${CALL}`), end()],
    reads: { reasoning: "Hm.", text: "So.", ran: [OSLO], stop: "calls" },
  },
  "the provider's reasoning in the middle of a call": {
    frames: [...text(`${OPEN}"Os`), thought("Hm."), ...text('lo"}}</tool_call>'), end()],
    reads: { reasoning: "Hm.", ran: [OSLO], stop: "calls" },
  },
  "content as a list of parts": {
    frames: [chatDelta({ content: [{ type: "text", text: `So.${CALL}` }] }), end()],
    reads: { text: "So.", ran: [OSLO], stop: "calls" },
    except: "middleware",
  },
  "a cut call": { frames: [...text(`So.${OPEN}"Os`), end("length")], reads: { text: "So.", stop: "length" } },
  "a malformed call": { frames: [...text(`${OPEN}oops}}</tool_call>`), end()], reads: { stop: "length" } },
  "a call of the provider's own": {
    frames: [...text("So <"), parsed('{"city":"Oslo"}'), end("tool_calls")],
    reads: { text: "So <", ran: [OSLO], stop: "calls" },
  },
  "a cut call of the provider's own": {
    frames: [parsed('{"city":"Os'), end("length")],
    reads: { stop: "length" },
    except: "middleware",
  },
  "a call in the text, and then parsed": {
    frames: [...text(CALL), parsed('{ "city": "Oslo" }'), end("tool_calls")],
    reads: { ran: [OSLO], stop: "calls" },
  },
  "a call parsed, and then in the text": {
    frames: [parsed('{"city":"Oslo"}'), ...text(CALL), end("tool_calls")],
    reads: { ran: [OSLO], stop: "calls" },
  },
  "a call parsed in the middle of its text": {
    frames: [...text(`${OPEN}"Os`), parsed('{"city":"Oslo"}'), ...text('lo"}}</tool_call>'), end("tool_calls")],
    reads: { ran: [OSLO], stop: "calls" },
  },
  "one call in the text, and another parsed": {
    frames: [...text(CALL), parsed('{"city":"Lima"}'), end("tool_calls")],
    reads: { ran: [OSLO, { city: "Lima" }], stop: "calls" },
  },
  "the same call twice in the text": {
    frames: [...text(CALL + CALL), end()],
    reads: { ran: [OSLO, OSLO], stop: "calls" },
  },
  "a call in the provider's reasoning, and no other": {
    frames: [thought("Hm."), ...[...CALL].map(thought), end()],
    reads: { reasoning: "Hm.", ran: [OSLO], stop: "calls" },
  },
  "a draft in the provider's reasoning, which goes on": {
    frames: [...[...`Hm.${CALL} No.`].map(thought), ...text("So."), end()],
    reads: { reasoning: `Hm.${CALL} No.`, text: "So.", stop: "stop" },
  },
  "a draft at the end of the provider's reasoning, and then the call": {
    frames: [thought(`Hm.${CALL}\n`), ...text(`So.${CALL}`), end()],
    reads: { reasoning: `Hm.${CALL}\n`, text: "So.", ran: [OSLO], stop: "calls" },
  },
  "a draft at the end of the provider's reasoning, and then its own call": {
    frames: [thought(`Hm.${CALL}`), parsed('{"city":"Lima"}'), end("tool_calls")],
    reads: { reasoning: `Hm.${CALL}`, ran: [{ city: "Lima" }], stop: "calls" },
  },
  "output after a finish reason": {
    frames: [chatDelta({ content: "So" }, "stop"), chatDelta({ content: " on." }, "stop")],
    reads: { text: "So on.", stop: "stop" },
  },
  "markup, for a request with no tools": {
    frames: [...text(CALL), end()],
    asks: { tools: undefined },
    reads: { text: CALL, stop: "stop" },
  },
  "a stop under which a call can be closed": {
    frames: [
      ...text(`${OPEN}"Oslo"`),
      { choices: [{ index: 0, delta: {}, finish_reason: "stop", stop_reason: null }] },
    ],
    reads: { ran: [OSLO], stop: "calls" },
  },
  "the finish reason error": { frames: [...text(`So.${OPEN}"Oslo"`), end("error")], fails: true, except: "middleware" },
  "an error with no status": {
    frames: [...text("So."), { error: { message: `Traceback: no route to ${SECRET}` } }],
    fails: true,
    except: "middleware",
  },
  "a 401": {
    refusal: [401, { error: { message: `Wrong key for ${SECRET}` } }],
    fails: true,
    except: "middleware",
  },
};

/** The upstream's response to the request that is being made. */
let upstream = () => Response.error();
const route = await loopback();
const answer = ({ frames, refusal }) =>
  refusal ? Response.json(refusal[1], { status: refusal[0] }) : replay([...frames, "[DONE]"].map(sse));

const quiet = { onError() {} };
const optionsFor = (protocol, { stream, tools = [] }) => ({ protocol, model: "m", format: "hermes", stream, tools });

const standIn = (kind) => {
  const { fetch } = mockUpstream(kind);
  return async (url, init) => (/completions$/.test(url) ? upstream() : fetch(url, init));
};

const { url: rawUrl } = await listen(standIn("vllm"));
const { url: chatUrl } = await listen(standIn("chat"));

const relaying = createServer(async (incoming, outgoing) => {
  const options = { ...optionsFor(incoming.url.split("/")[1], await json(incoming)), ...quiet, keepAlive: 1000 };
  await relay(request(`${rawUrl}/v1/completions`, { method: "POST" }).end("{}"), outgoing, options);
});
await once(relaying.listen(0, "127.0.0.1"), "listening");
afterAll(() => relaying.close().closeAllConnections());

async function transcoded(options) {
  const response = upstream();
  // A transcoder takes only the body of a successful response.
  if (!response.ok) return respond(response, options);
  const wire = createTranscoder({ ...options, stream: options.stream === true });
  const sent = [];
  for await (const bytes of response.body) sent.push(wire.push(bytes));
  const body = Buffer.concat([...sent, wire.finish()]);
  const status = /^{("type":"error",)?"error"/.test(body) ? 502 : 200;
  return new Response(body, { status });
}

const ENDPOINTS = { "openai-chat": "chat/completions", "openai-responses": "responses", anthropic: "messages" };

function inProcess(kind) {
  const settings = { upstream: "http://upstream.test", server: kind, format: "hermes", keepAlive: 1000, ...quiet };
  const gateway = createGateway({ ...settings, fetch: standIn(kind) });
  return (protocol) =>
    route((body) =>
      gateway.fetch(`http://gateway.test/v1/${ENDPOINTS[protocol]}`, { method: "POST", body: JSON.stringify(body) }),
    );
}

async function command(url, kind) {
  const { baseURL } = await serve(url, ["--server", kind, "--format", "hermes", "--keep-alive", "1"]);
  return () => `${baseURL}/v1`;
}

/** Each gives the base URL at which a protocol is served. */
const SERVED = {
  respond: (protocol) =>
    route((body) => respond(upstream(), { ...optionsFor(protocol, body), ...quiet, keepAlive: 1000 })),
  relay: (protocol) => `http://127.0.0.1:${relaying.address().port}/${protocol}`,
  transcoder: (protocol) => route((body) => transcoded({ ...optionsFor(protocol, body), ...quiet })),
  "gateway, raw upstream": inProcess("vllm"),
  "gateway, chat upstream": inProcess("chat"),
  "serve, raw upstream": await command(rawUrl, "vllm"),
  "serve, chat upstream": await command(chatUrl, "chat"),
};

const PATHS = [
  ...Object.entries(SERVED).flatMap(([name, urlFor]) =>
    protocols.flatMap((protocol) =>
      [true, false].map((stream) => [name, protocol, stream, aiModels[protocol](urlFor(protocol))]),
    ),
  ),
  [
    "middleware",
    "parts",
    true,
    wrapLanguageModel({
      model: aiModels["openai-chat"](route(() => upstream())),
      middleware: toolsiftMiddleware({ format: "hermes", holdCalls: true }),
    }),
  ],
];

describe.each(Object.entries(SCRIPTS))("%s", (_, script) => {
  test.each(PATHS.filter(([name]) => name !== script.except))("%s, %s, stream %s", async (_, __, stream, model) => {
    upstream = () => answer(script);
    const reply = askAi(model, stream, script.asks);
    if (script.fails) {
      const error = await reply.then(JSON.stringify, (error) => error);
      expect(error).toBeInstanceOf(Error);
      expect(error.message).toMatch(/upstream/);
      expect(error.message).not.toContain(SECRET);
      expect(error.ran ?? []).toEqual([]);
      return;
    }
    const { parts, ran, stop } = await reply;
    const joined = (kind) => parts.map(([type, content]) => (type === kind ? content : "")).join("");
    const read = { reasoning: joined("reasoning"), text: joined("text"), ran, stop };
    expect(read).toEqual({ reasoning: "", text: "", ran: [], ...script.reads });
    // A call that the client was given and did not run is a broken one.
    expect(parts.filter(([type]) => type === "call")).toHaveLength(ran.length);
  });
});

test("every stream shows that it is alive, before the upstream's headers and after", { timeout: 20_000 }, async () => {
  const urls = Object.entries(SERVED).flatMap(([name, urlFor]) =>
    name === "transcoder" ? [] : protocols.map((protocol) => [name, protocol, urlFor(protocol)]),
  );
  const frames = () => [...text("So."), end()].map(sse);
  const silences = [
    () => replay([frames()[0], sleep(2500, ""), ...frames().slice(1)]),
    () => sleep(2500).then(() => replay(frames())),
  ];
  for (upstream of silences) {
    const silent = await Promise.all(
      urls.map(async ([name, protocol, url]) => {
        const messages = [{ role: "user", content: "Hi" }];
        const asked = protocol === "openai-responses" ? { input: "Hi" } : { messages, max_tokens: 9 };
        const body = JSON.stringify({ model: "m", stream: true, ...asked });
        const reply = await (await fetch(`${url}/${ENDPOINTS[protocol]}`, { method: "POST", body })).text();
        return /keep-?alive/.test(reply) && reply.includes("So.") ? [] : `${name}, ${protocol}`;
      }),
    );
    expect(silent.flat()).toEqual([]);
  }
});
