/** Forced outputs through a real llama.cpp server, then `respond`, then the official clients and the AI SDK. */
import { getFormat } from "toolsift";
import { respond } from "toolsift/http";
import { describe, expect, test } from "vitest";
import { aiModels, anthropic, askAi, messages, official, protocols } from "../reply/clients.ts";
import { loopback } from "../reply/loopback.ts";
import { tools, writers } from "../reply/upstreams.ts";
import { startLlama } from "./llama.ts";

const CONTEXT = 512;
const llama = await startLlama({ control: true, context: CONTEXT });
const route = await loopback();

/** The URL of a proxy whose model writes `output`. `request` adds to what the server is asked. */
async function proxy(protocol, output, { path = "/completion", format = "hermes", request } = {}) {
  const asked = {
    prompt: "Hi",
    max_tokens: 200,
    cache_prompt: false,
    preserved_tokens: getFormat(format).specialTokens,
    ...(await llama.force(output)),
    ...request,
  };
  return route(({ stream = false }) =>
    respond(llama.post(path, { ...asked, stream }), { protocol, model: "m", stream, format, tools }),
  );
}

const tokensIn = async (content) =>
  (await (await llama.post("/tokenize", { content, parse_special: true })).json()).tokens.length;

const WHOLE_CALL = writers.hermes.call("time", { city: "Oslo" });
const PRICED_CALL = '<tool_call>\n{"name": "weather", "arguments": {"city": "Rome", "days": 12.50}}\n</tool_call>';

const ways = protocols.flatMap((protocol) => [true, false].map((stream) => ({ protocol, stream })));

describe.each(ways)("$protocol, stream: $stream", ({ protocol, stream }) => {
  const ask = async (...setUp) => official[protocol](await proxy(protocol, ...setUp), stream);
  /** The inputs of the tools that the AI SDK executes, whether or not the reply then fails. */
  const ran = async (...setUp) =>
    (await askAi(aiModels[protocol](await proxy(protocol, ...setUp)), stream).catch((error) => error)).ran;

  test.each([
    ["hermes", "/completion"],
    ["qwen3_coder", "/v1/completions"],
  ])("gives %s reasoning, text and calls from %s", async (format, path) => {
    const { reasoning, call } = writers[format];
    const inputs = [{ city: "東京 🦜", days: 3 }, { city: "10115" }];
    const output = `${reasoning("Two cities.")}Looking.${call("weather", inputs[0])}\n${call("time", inputs[1])}`;
    const reply = await ask(output, { format, path });
    expect(reply.parts).toEqual([
      ["reasoning", "Two cities."],
      ["text", "Looking."],
      ["call", "weather", inputs[0]],
      ["call", "time", inputs[1]],
    ]);
    expect([reply.stop, reply.usage[0]]).toEqual(["calls", await tokensIn("Hi")]);
    expect(await ran(output, { format, path })).toEqual(inputs);
  });

  test("gives the text that is left when the server strips control tokens", async () => {
    const reply = await ask("<think>Hm.</think>Hello.", { request: { preserved_tokens: [] } });
    expect(reply).toMatchObject({ parts: [["text", "Hm.Hello."]], stop: "stop" });
  });

  test("reports the token limit", async () => {
    const reply = await ask("one two three four five", { request: { max_tokens: await tokensIn("one two") } });
    expect(reply).toMatchObject({ parts: [["text", "one two"]], stop: "length" });
  });

  test.each(['"Rome', '"Rome", "days": 12'])("runs no call that the token limit cuts after %s", async (last) => {
    const max_tokens = await tokensIn(PRICED_CALL.slice(0, PRICED_CALL.indexOf(last) + last.length));
    expect(await ran(PRICED_CALL, { request: { max_tokens } })).toEqual([]);
  });

  test.each([".", ', "days'])("runs no call that the stop string %j cuts", async (stop) => {
    expect(await ran(PRICED_CALL, { request: { stop: [stop] } })).toEqual([]);
  });

  test("runs a call that ends at its own closer, given as a stop string", async () => {
    expect(await ran(`${WHOLE_CALL}More.`, { request: { stop: ["</tool_call>"] } })).toEqual([{ city: "Oslo" }]);
  });

  test("fails with the server's own words when the prompt is too long", async () => {
    const error = await ask("Hello.", { request: { prompt: "word ".repeat(CONTEXT * 2) } }).catch((error) => error);
    expect(error).toMatchObject({ status: 400, message: expect.stringContaining("context size") });
    if (protocol !== "anthropic") expect(error.code).toBe("context_length_exceeded");
  });
});

test("an Anthropic reply names the stop string that ended it", async () => {
  const url = await proxy("anthropic", "One. Two.", { request: { stop: ["."] } });
  const reply = await anthropic(url).messages.stream({ model: "m", max_tokens: 100, messages }).finalMessage();
  expect(reply).toMatchObject({ content: [{ text: "One" }], stop_reason: "stop_sequence", stop_sequence: "." });
});
