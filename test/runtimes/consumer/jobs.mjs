// One small job for each entry point but the main one, since these lean on the runtime's own streams, responses and text.
import { fold } from "./fold.mjs";
import { completionStream, frames, pieces } from "./upstream.mjs";

const options = { format: "hermes" };
const chat = { ...options, protocol: "openai-chat", model: "m" };
const parameters = { type: "object", properties: { days: { type: "integer" } } };
const tools = [{ type: "function", function: { name: "forecast", parameters } }];
const messages = [{ role: "user", content: "Rain?" }];

const chatTemplate = `{% if tools %}<|im_start|>system
{{ tools | tojson }}<|im_end|>
{% endif %}{% for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or "" }}{% for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}`;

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

export const jobs = {
  core: ({ core, formats }) => core.parse(pieces.join(""), { format: formats.hermes }).segments,

  formats: ({ formats }) => formats.qwen3Coder.name,

  json({ json }) {
    const differ = json.createJsonDiffer();
    for (const piece of ['{"city": "Zü', 'rich", "days": [1', ", 2]}"]) differ.push(piece);
    return { status: differ.finish().status, value: differ.value };
  },

  streams: async ({ streams }) =>
    fold(await collect(streamOf(pieces).pipeThrough(streams.createParserStream(options)))),

  encoders({ encoders }) {
    const encoder = encoders.createAnthropicEncoder({ model: "m" });
    encoder.push([{ type: "text", text: "Hello" }]);
    return JSON.parse(encoder.finish({ reason: "stop" })).content;
  },

  upstream: ({ upstream }) => collect(upstream.readUpstream(completionStream())),

  async http({ http }) {
    const wire = http.createTranscoder(chat);
    const written = [...frames.map((frame) => wire.push(new TextEncoder().encode(frame))), wire.finish()];
    return {
      respond: await (await http.respond(completionStream(), { ...chat, stream: true })).text(),
      transcoder: await new Response(streamOf(written)).text(),
    };
  },

  async aiSdk({ aiSdk }) {
    const content = [{ type: "text", text: pieces.join("") }];
    const doGenerate = async () => ({ content, finishReason: { unified: "stop" } });
    const params = { tools: [{ type: "function", name: "forecast", inputSchema: parameters }] };
    return (await aiSdk.toolsiftMiddleware(options).wrapGenerate({ params, doGenerate })).content;
  },

  tokens({ main, tokens }) {
    const added = pieces.map((content, id) => ({ id: id + 1, content, special: false }));
    const model = { type: "BPE", vocab: { Z: 0 }, merges: [] };
    const vocabulary = tokens.createVocabulary({ added_tokens: added, decoder: { type: "ByteLevel" }, model });
    const parser = main.createParser({ ...options, vocabulary });
    return fold([...parser.pushTokens(added.map(({ id }) => id)), ...parser.finish()]);
  },

  grammar: ({ grammar }) => ({
    written: grammar.writeCalls([{ name: "forecast", arguments: { days: 3 } }], options),
    gbnf: grammar.toGbnf({ ...options, tools, toolChoice: "required" }),
    tag: grammar.toStructuralTag({ ...options, tools, toolChoice: "required" }),
  }),

  template({ main, template }) {
    const { format, render } = template.createTemplate(chatTemplate);
    const respelt = template.createTemplate(chatTemplate.replaceAll("tool_call>", "act>"));
    return {
      format,
      prompt: render({ messages }),
      inferred: main.parse(pieces.join("").replaceAll("tool_call>", "act>"), { format: respelt.format }).segments,
    };
  },

  diagnose: ({ diagnose }) => diagnose.diagnose(pieces.join(""), { format: "mistral" })[0],

  async gateway({ gateway }) {
    const prompts = [];
    // Stands in for the server, so no socket is opened.
    async function fetch(...request) {
      const asked = new Request(...request);
      if (!asked.url.endsWith("/v1/completions")) return new Response("", { status: 404 });
      prompts.push((await asked.json()).prompt);
      return completionStream();
    }
    async function ask(source) {
      const served = gateway.createGateway({ chatTemplate, ...source });
      const reply = await served.fetch("http://gateway.test/v1/chat/completions", {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ model: "m", messages, tools, stream: true }),
        signal: new AbortController().signal,
      });
      return reply.text();
    }
    return {
      reply: await ask({ upstream: "http://upstream.test", server: "vllm", fetch }),
      fromEngine: await ask({ generate: () => streamOf(pieces) }),
      prompts,
    };
  },
};
