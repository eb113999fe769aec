// `@ai-sdk-tool/parser`, charged for its parsing alone. Its transformer is called directly, with no stream around it,
// and the timers that it sets on each token of a call, to look for progress later, are dropped.
import { hermesProtocol, qwen3CoderProtocol } from "@ai-sdk-tool/parser";

export const PROTOCOLS = { hermes: hermesProtocol(), qwen3_coder: qwen3CoderProtocol() };

class BareTransformer {
  constructor(transformer) {
    this.transformer = transformer;
  }
}

/** While `work` runs, a protocol's `createStreamParser` returns `{ transformer }`. */
export function withoutPlumbing(work) {
  const { TransformStream, setTimeout } = globalThis;
  Object.assign(globalThis, { TransformStream: BareTransformer, setTimeout() {} });
  try {
    return work();
  } finally {
    Object.assign(globalThis, { TransformStream, setTimeout });
  }
}

export const asSdkTools = (tools) =>
  tools.map(({ function: { parameters, ...rest } }) => ({ type: "function", ...rest, inputSchema: parameters }));

export function outcomeOfParts(parts) {
  const ofType = (type) => parts.filter((part) => part.type === type);
  const text = ofType("text-delta").map(({ delta }) => delta);
  return {
    reasoning: "",
    // It keeps the line breaks between calls as text.
    content: text.join("").trim(),
    calls: ofType("tool-call").map(({ toolName, input }) => ({ name: toolName, input: JSON.parse(input) })),
  };
}
