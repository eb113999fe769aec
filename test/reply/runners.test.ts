import { ChatAnthropic } from "@langchain/anthropic";
import { ChatOpenAI } from "@langchain/openai";
import * as oldAi from "ai-6.0.100";
import OldAnthropic from "anthropic-0.78";
import { createAgent, modelCallLimitMiddleware, tool } from "langchain";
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

const langChainModels = {
  "openai-chat": (baseURL) => new ChatOpenAI({ model: "m", apiKey: "none", maxRetries: 0, configuration: { baseURL } }),
  "openai-responses": (baseURL) =>
    new ChatOpenAI({ model: "m", apiKey: "none", maxRetries: 0, configuration: { baseURL }, useResponsesApi: true }),
  anthropic: (anthropicApiUrl) => new ChatAnthropic({ model: "m", apiKey: "none", maxRetries: 0, anthropicApiUrl }),
};

/** When it streams, it closes unfinished arguments by itself, and runs them whatever the finish reason. */
async function runLangChain(model, stream) {
  const ran = [];
  const agent = createAgent({
    model,
    tools: names.map((name) => tool((input) => String(ran.push(input)), { name, description: name, schema })),
    middleware: [modelCallLimitMiddleware({ runLimit: 1, exitBehavior: "end" })],
  });
  if (stream) for await (const _ of await agent.stream({ messages }, { streamMode: "messages" }));
  else await agent.invoke({ messages });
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

/** These run a call whatever the stop reason, so only holding it keeps them safe. */
const eagerRunners = [true, false].flatMap((stream) => [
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
  ...protocols.map((protocol) => [
    `LangChain's agent over ${protocol}, stream ${stream}`,
    protocol,
    (url) => runLangChain(langChainModels[protocol](url), stream),
  ]),
]);

describe.each([
  ...[...runners, ...eagerRunners].map((runner) => [...runner, undefined]),
  ...runners.map(([title, ...runner]) => [`${title}, with arguments streamed`, ...runner, false]),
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

test("LangChain's agent does run a cut call whose arguments were streamed", async () => {
  const [, output, reason] = brokenCalls[0];
  const options = { protocol: "openai-chat", model: "m", format: "hermes", tools, stream: true, holdCalls: false };
  const url = route(() => respond(vllm([output], reason), options));
  expect(await runLangChain(langChainModels["openai-chat"](url), true)).toMatchObject([{ city: "Tokyo" }]);
});
