import { env, pipeline } from "@huggingface/transformers";
import { transformersGateway } from "../../examples/engines/transformers.mjs";

Object.assign(env, { allowLocalModels: true, allowRemoteModels: false, useBrowserCache: false });
// ONNX Runtime then takes the copy that was bundled.
env.backends.onnx.wasm.wasmPaths = undefined;

globalThis.load = async () => {
  const generator = await pipeline("text-generation", "scripted", { device: "wasm", dtype: "fp32" });

  let written = 0;
  const forward = generator.model.forward.bind(generator.model);
  generator.model.forward = (inputs) => ++written && forward(inputs);
  globalThis.engine = { fetch: transformersGateway(generator).fetch, written: () => written };
};
