// The least that a proxy on node:http can do. It pipes the reply, and reads none of it. With --reads it parses the
// request and writes it anew, as any proxy that changes a request must; without, it pipes that too.
import { createServer, request } from "node:http";

const [upstream, flag] = process.argv.slice(2);

const server = createServer({ keepAliveTimeout: 65_000 }, (incoming, outgoing) => {
  const forward = () =>
    request(`${upstream}/v1/completions`, { method: "POST" }, (response) =>
      response.pipe(outgoing.writeHead(response.statusCode, { "content-type": response.headers["content-type"] })),
    );
  if (flag !== "--reads") return incoming.pipe(forward());
  const chunks = [];
  incoming.on("data", (chunk) => chunks.push(chunk));
  incoming.on("end", () => forward().end(JSON.stringify(JSON.parse(Buffer.concat(chunks).toString()))));
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
