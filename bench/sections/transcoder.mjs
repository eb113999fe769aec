// `createTranscoder`, an upstream's bytes in and a client's out, beside the same by hand and in plain JavaScript.
import assert from "node:assert/strict";
import { createTranscoder } from "toolsift/http";
import { contentOf } from "../../test/support/wire.mjs";
import { byHand, PlainTranscoder } from "../contenders/transcoders.mjs";
import { race } from "../race.mjs";
import { hasRecordings, loadRecorded } from "../workloads/recorded.mjs";
import { checkReply, FRAMES_PER_READ, loadTokens, OPTIONS, readsOf } from "../workloads/replies.mjs";

const ROUTES = [
  ["vLLM", "openai-chat"],
  ["llama.cpp", "openai-chat"],
  ["Ollama", "openai-chat"],
  ["vLLM", "openai-responses"],
  ["vLLM", "anthropic"],
];

const CONTENDERS = { transcoder: createTranscoder, "by hand": byHand };
const plain = (options) => new PlainTranscoder(options);

/** A reply is `{ options, reads, check(bytes) }`. Creating its transcoder is part of the work. */
function entryOf([name, create], replies, units) {
  return {
    name,
    units,
    warmUpMs: 300,
    check() {
      for (const { options, reads, check } of replies) {
        const transcoder = create(options);
        check(Buffer.concat([...reads.map((read) => transcoder.push(read)), transcoder.finish()]));
      }
    },
    run(times) {
      for (let time = 0; time < times; time++)
        for (const { options, reads } of replies) {
          const transcoder = create(options);
          for (let at = 0; at < reads.length; at++) transcoder.push(reads[at]);
          transcoder.finish();
        }
    },
  };
}

function row(name, contenders, replies, units, context) {
  const entries = Object.entries(contenders).map((contender) => entryOf(contender, replies, units));
  return { name, unit: "ns a token", results: race(entries, context) };
}

export default async function* transcoders(context) {
  const tokens = await loadTokens(context);
  for (const [pace, size] of Object.entries(FRAMES_PER_READ)) {
    for (const [server, protocol] of ROUTES) {
      const name = `${server} to ${protocol}, ${pace}`;
      if (!context.wants(name)) continue;
      const reply = { options: { ...OPTIONS, protocol }, reads: readsOf(server, tokens, size), check: checkReply };
      const contenders = protocol === "openai-chat" ? { ...CONTENDERS, "plain JS": plain } : CONTENDERS;
      yield row(name, contenders, [reply], tokens.length, context);
    }
    const name = `recorded hermes, ${pace}`;
    if (!hasRecordings() || !context.wants(name)) continue;
    const recordings = await loadRecorded("hermes", context.tokenize);
    const replies = recordings.map(({ options, chunks }) => {
      const reply = {
        options: { ...OPTIONS, ...options, protocol: "openai-chat" },
        reads: readsOf("vLLM", chunks, size),
      };
      const general = createTranscoder({ ...reply.options, onOutput() {} });
      const expected = contentOf(Buffer.concat([general.push(Buffer.concat(reply.reads)), general.finish()]));
      return { ...reply, check: (bytes) => assert.deepEqual(contentOf(bytes), expected) };
    });
    const units = recordings.reduce((sum, { chunks }) => sum + chunks.length, 0);
    yield row(name, CONTENDERS, replies, units, context);
  }
}
