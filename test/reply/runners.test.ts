import * as oldAi from "ai-6.0.100";
import OldAnthropic from "anthropic-0.78";
import { LengthFinishReasonError } from "openai/error";
import { respond } from "toolsift/http";
import { describe, expect, test } from "vitest";
import { aiModels, anthropic, askAi, messages, openai, protocols } from "./clients.js";
import { loopback } from "./loopback.js";
import { brokenCalls, goodCall, wronglyRun } from "./scenario.js";
import { schema, tools, vllm } from "./upstreams.js";

const route = await loopback();
const names = ["weather", "time"];

async function runOpenAi(url, stream) {
  const ran = [];
  const runnable = names.map((name) => ({
    type: "function",
    function: { name, parameters: schema, parse: JSON.parse, function: (input) => ran.push(input) },
  }));
  await openai(url)
    .chat.completions.runTools({ model: "m", messages, tools: runnable, stream }, { maxChatCompletions: 1 })
    .done()
    .catch((error) => expect(error).toBeInstanceOf(LengthFinishReasonError));
  return ran;
}

async function runAnthropic(url, settings, client = anthropic(url)) {
  const ran = [];
  const runnable = names.map((name) => ({
    name,
    input_schema: schema,
    parse: (input) => input,
    run: (input) => String(ran.push(input)),
  }));
  await client.beta.messages
    .toolRunner({
      model: "m",
      max_tokens: 100,
      messages,
      tools: runnable,
      max_iterations: 1,
      ...settings,
    })
    .runUntilDone();
  return ran;
}

const runners = [
  ...[true, false].flatMap((stream) => [
    [`openai's runTools, stream ${stream}`, "openai-chat", (url) => runOpenAi(url, stream)],
    [`Anthropic's toolRunner, stream ${stream}`, "anthropic", (url) => runAnthropic(url, { stream })],
    ...protocols.map((protocol) => [
      `ai over ${protocol}, stream ${stream}`,
      protocol,
      async (url) => (await askAi(aiModels[protocol](url), stream)).ran,
    ]),
  ]),
  ["Anthropic's eager toolRunner", "anthropic", (url) => runAnthropic(url, { stream: true, runToolsEagerly: true })],
];

/** These run a call whatever the stop reason. */
const oldRunners = [true, false].flatMap((stream) => [
  [
    `Anthropic 0.78's toolRunner, stream ${stream}`,
    "anthropic",
    (baseURL) => runAnthropic(baseURL, { stream }, new OldAnthropic({ baseURL, apiKey: "none", maxRetries: 0 })),
  ],
  ...protocols.map((protocol) => [
    `ai 6.0.100 over ${protocol}, stream ${stream}`,
    protocol,
    async (url) => (await askAi(aiModels[protocol](url), stream, { sdk: oldAi })).ran,
  ]),
]);

describe.each([
  ...runners.map((runner) => [...runner, false]),
  ...oldRunners.map(([title, ...runner]) => [`${title}, under holdCalls`, ...runner, true]),
])("%s", (_, protocol, run, holdCalls) => {
  const options = { protocol, model: "m", format: "hermes", tools, holdCalls };
  const gateway = (chunks, reason) => route(({ stream }) => respond(vllm(chunks, reason), { ...options, stream }));

  test("runs a complete call once", async () => {
    expect(await run(gateway([...goodCall]))).toEqual([{ city: "Oslo" }]);
  });

  test.each(brokenCalls)("never runs a call that is %s", async (_, output, reason) => {
    for (const chunks of [[output], [...output]]) expect(wronglyRun(await run(gateway(chunks, reason)))).toEqual([]);
  });
});
