// The least that a proxy on node:http can do: it pipes bytes both ways, and reads none of them.
import { createServer, request } from "node:http";

const server = createServer((incoming, outgoing) => {
  const forwarded = request(`${process.argv[2]}/v1/completions`, { method: "POST" }, (response) =>
    response.pipe(outgoing.writeHead(response.statusCode, { "content-type": response.headers["content-type"] })),
  );
  incoming.pipe(forwarded);
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
