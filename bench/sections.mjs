// The sections, in the order that they run. Each is a file in sections/ whose default export takes a context and yields
// rows: `{ name, unit, results: { [contender]: { value, spread?, samples? } } }`.
import { PACES } from "./race.mjs";

/** A portable section needs nothing of Node's, and so runs in a browser too. */
export const SECTIONS = {
  turn: { title: "An agent's two turns through toolsift serve (llms: @musistudio/llms)" },
  tokens: { portable: true, title: "push, one token at a time (peer: @ai-sdk-tool/parser)" },
  recorded: { title: "push, real generations (needs ../shared/recorded; peer: @ai-sdk-tool/parser)" },
  scaling: { portable: true, title: "push, by the size of the argument" },
  chunks: { portable: true, title: "push, large chunks" },
  whole: { portable: true, title: "parse, a whole call" },
  creation: { portable: true, title: "Create and finish a parser" },
  streams: { portable: true, title: "push, one stream at a time and 10,000 interleaved" },
  batch: { portable: true, title: "256 streams a step" },
  bytes: { portable: true, title: "256 streams a step, as UTF-8 bytes" },
  ids: { title: "256 streams a step, as token ids" },
  hostile: { portable: true, title: "Hostile output at two sizes" },
  idle: { title: "Memory of each idle stream" },
  service: { title: "Memory after long service, with and without FinalizationRegistry" },
  startup: { title: "Import to first event, in a fresh process" },
  size: { title: "Bundle size" },
  transcoder: { title: "createTranscoder, bytes in to bytes out" },
  relay: { title: "relay, 200 streams from socket to socket" },
  respond: { title: "respond, SSE in to SSE out" },
  gateway: { title: "toolsift serve, through sockets on loopback" },
  json: { title: "The JSON differ" },
  partial: { portable: true, title: "partialArguments, by the keys before a long string" },
};

/** What a section is given. `now` reads milliseconds, and `tokenize` turns a list of texts into their chunks. */
export function contextFor({ filter, quick }, now, tokenize) {
  const pattern = new RegExp(filter, "i");
  return { quick, pace: quick ? PACES.quick : PACES.full, wants: (name) => pattern.test(name), now, tokenize };
}
