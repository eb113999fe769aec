// Starts the gateway. ../README.md describes the flags.
import { once } from "node:events";
import { parseArgs } from "node:util";
import { detectFormat, getFormat } from "toolsift";
import { createGateway } from "./gateway.mjs";
import { loadTemplate } from "./template.mjs";

async function start() {
  const { values: flags } = parseArgs({
    options: {
      template: { type: "string" },
      format: { type: "string" },
      upstream: { type: "string", default: "http://127.0.0.1:8000/v1" },
      host: { type: "string", default: "127.0.0.1" },
      port: { type: "string", default: "8787" },
      "max-bytes": { type: "string", default: String(4 << 20) },
    },
  });
  if (!flags.template) throw new Error("Give --template: the model's tokenizer_config.json or chat_template.jinja.");
  if (!URL.canParse(flags.upstream)) throw new Error("--upstream must be a URL, such as http://127.0.0.1:8000/v1.");
  const maxBytes = Number(flags["max-bytes"]);
  if (!(Number.isInteger(maxBytes) && maxBytes > 0)) throw new Error("--max-bytes must be a positive whole number.");

  const template = loadTemplate(flags.template);
  const name = flags.format ?? detectFormat({ chatTemplate: template.source });
  if (!name) throw new Error("The template is of no known format. Name one with --format.");

  const upstream = flags.upstream.replace(/\/$/, "");
  const server = createGateway({ upstream, template, format: getFormat(name), maxBytes });
  await once(server.listen(Number(flags.port), flags.host), "listening");
  const { address, family, port } = server.address();
  console.log(`Serving ${name} at http://${family === "IPv6" ? `[${address}]` : address}:${port}/v1`);
}

await start().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
