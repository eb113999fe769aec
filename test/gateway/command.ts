/** Runs `toolsift serve`, and puts a `fetch` behind a socket for it to talk to. */
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll } from "vitest";
import { start } from "../cli/command.ts";

const stops = [];
afterAll(() => {
  for (const stop of stops) stop();
});

/** Serves `fetch(url, init)` on loopback. A body that breaks, or a throw, breaks the connection. */
export async function listen(fetch) {
  const server = createServer(async (request, response) => {
    try {
      const { method, headers } = request;
      const reply = await fetch(`http://upstream.test${request.url}`, {
        method,
        headers,
        body: (await text(request)) || undefined,
      });
      const reader = reply.body.getReader();
      response.on("close", () => reader.cancel().catch(() => {}));
      response.writeHead(reply.status);
      for (let step = await reader.read(); !step.done; step = await reader.read()) response.write(step.value);
      response.end();
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  stops.push(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** Resolves once it is listening. `log()` gives the lines of its log so far. */
export async function serve(upstream, flags = [], env = {}) {
  const { child, printed, ended } = start(["serve", "--upstream", upstream, "--port", "0", ...flags], env);
  stops.push(() => child.kill("SIGKILL"));
  const [banner] = await Promise.race([
    once(child.stdout, "data"),
    ended.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  const log = () => (printed.stderr.match(/^{.*}$/gm) ?? []).map((line) => JSON.parse(line));
  return { child, printed, ended, banner, log, baseURL: banner.trim().split(" ").at(-1) };
}
