// The size of a minified bundle, with the WASM core inlined where it is needed.
import { gzipSync } from "node:zlib";
import { bundle } from "../bundle.mjs";

export const IMPORTS = {
  "every format": 'export * from "toolsift";',
  "one format": 'export { createParser } from "toolsift/core"; export { hermes } from "toolsift/formats";',
  "the differ": 'export { createJsonDiffer } from "toolsift/json";',
  "one encoder": 'export { createChatEncoder } from "toolsift/encoders";',
};

export default async function* size(context) {
  for (const name of Object.keys(IMPORTS).filter(context.wants)) {
    const code = Buffer.from(await bundle(IMPORTS[name], { minify: true }));
    const gzipped = gzipSync(code, { level: 9 });
    yield {
      name,
      unit: "KB",
      results: { gzipped: { value: gzipped.length / 1000 }, minified: { value: code.length / 1000 } },
    };
  }
}
