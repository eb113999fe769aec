// A server that speaks as llama.cpp does, with a function in place of a model.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/** Starts on loopback. `reply` turns a prompt into the model's raw output, which is sent a token every `pace` ms. */
export async function startUpstream({ chatTemplate, reply, pace }) {
  const facts = {
    "/v1/models": { data: [{ id: "demo", owned_by: "llamacpp" }] },
    "/props": { chat_template: chatTemplate, eos_token: "<|im_end|>" },
  };

  const server = createServer(async (request, response) => {
    if (request.url !== "/completion")
      return response.writeHead(request.url in facts ? 200 : 404).end(JSON.stringify(facts[request.url] ?? {}));
    const { prompt = "" } = await json(request).catch(() => ({}));
    const tokens = reply(prompt).match(/.{1,4}/gsu);
    const send = (frame) => response.write(`data: ${JSON.stringify(frame)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const content of tokens) {
      send({ content, stop: false });
      await sleep(pace);
    }
    const usage = { tokens_evaluated: Math.ceil(prompt.length / 4), tokens_predicted: tokens.length };
    send({ content: "", stop: true, stop_type: "eos", ...usage });
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
