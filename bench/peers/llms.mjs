// `@musistudio/llms`, the server inside Claude Code Router, in front of a chat upstream. Its log is off.
import { createRequire } from "node:module";

// Its ES module build calls `require`, and so cannot be imported.
const { default: Server } = createRequire(import.meta.url)("@musistudio/llms");

const provider = { name: "local", api_base_url: `${process.argv[2]}/v1/chat/completions`, api_key: "none" };
const initialConfig = { HOST: "127.0.0.1", PORT: "0", providers: [{ ...provider, models: ["qwen3"] }] };
const server = new Server({ logger: false, initialConfig });
await server.start();
console.log(`http://127.0.0.1:${server.app.server.address().port}`);
