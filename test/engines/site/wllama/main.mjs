import { Wllama } from "@wllama/wllama";
import wasmUrl from "@wllama/wllama/esm/wasm/wllama.wasm?url";
import { wllamaGateway } from "../../examples/engines/wllama.mjs";

globalThis.load = async (n_ctx) => {
  const wllama = new Wllama({ default: wasmUrl });
  await wllama.loadModel([await (await fetch("model.gguf")).blob()], { n_ctx });

  let written = 0;
  const complete = wllama.createCompletion.bind(wllama);
  wllama.createCompletion = ({ onData, ...request }) =>
    complete({ ...request, onData: (chunk) => ++written && onData(chunk) });
  globalThis.engine = { fetch: wllamaGateway(wllama).fetch, written: () => written };
};
