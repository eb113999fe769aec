// What each runtime runs. It only reports: the test judges the report, so a broken runtime cannot pass itself.
import { cases } from "./cases.mjs";

/** `entries` holds the package's entry points, however this runtime loaded them. */
export async function probe(entries) {
  return { cases: cases.map((testCase) => parseThreeWays(entries.main, testCase)), ...(await otherEntries(entries)) };
}

function parseThreeWays({ createParser, parse }, { input, options: given, finish }) {
  const options = { generateId: ({ index, modelId }) => modelId ?? `id${index}`, ...given };
  const streamed = (chunks) => {
    const parser = createParser(options);
    return fold([...chunks.flatMap((chunk) => [...parser.push(chunk)]), ...parser.finish(finish)]);
  };
  return {
    whole: parse(input, options, finish).segments,
    byUnit: streamed(input.split("")),
    byByte: streamed(Array.from(new TextEncoder().encode(input), (byte) => Uint8Array.of(byte))),
  };
}

function fold(events) {
  const segments = [];
  for (const event of events) {
    const last = segments.at(-1);
    if (event.type === "tool-call-start") segments.push({ arguments: "" });
    else if (event.type === "tool-call-delta") last.arguments += event.delta;
    else if (event.type === "tool-call-end")
      Object.assign(last, event, { type: "tool-call", arguments: last.arguments });
    else if (event.type === last?.type) last.text += event.text;
    else segments.push({ type: event.type, text: event.text });
  }
  return segments;
}

const tokens = ["Zürich 🌧<tool", '_call>{"name": "forecast", "argum', 'ents": {"days": 3}}</tool_call>'];

const streamOf = (chunks) =>
  new ReadableStream({
    start(controller) {
      for (const chunk of chunks) controller.enqueue(chunk);
      controller.close();
    },
  });

async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

function completionStream() {
  const choices = [...tokens.map((text) => ({ index: 0, text })), { index: 0, text: "", finish_reason: "stop" }];
  return new Response(choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join(""));
}

/** One small job for each of the other entry points, since these lean on the runtime's own streams and responses. */
async function otherEntries({ core, formats, json, streams, encoders, upstream, http, aiSdk }) {
  const options = { format: "hermes" };

  const differ = json.createJsonDiffer();
  for (const piece of ['{"city": "Zü', 'rich", "days": [1', ", 2]}"]) differ.push(piece);

  const encoder = encoders.createAnthropicEncoder({ model: "m" });
  encoder.push([{ type: "text", text: "Hello" }]);

  const reply = await http.respond(completionStream(), {
    ...options,
    protocol: "openai-chat",
    model: "m",
    stream: true,
  });

  const generated = await aiSdk.toolsiftMiddleware(options).wrapGenerate({
    params: {},
    doGenerate: async () => ({ content: [{ type: "text", text: tokens.join("") }], finishReason: { unified: "stop" } }),
  });

  return {
    core: core.parse(tokens.join(""), { format: formats.hermes }).segments,
    json: { status: differ.finish().status, value: differ.value },
    streams: fold(await collect(streamOf(tokens).pipeThrough(streams.createParserStream(options)))),
    encoders: JSON.parse(encoder.finish({ reason: "stop" })).content,
    upstream: await collect(upstream.readUpstream(completionStream())),
    http: await reply.text(),
    aiSdk: generated.content,
  };
}
