// `push` on one token at a time, with creation and finish, beside every contender that reads the format.
import { floor, peer, peerReads, plainHermes, toolsift } from "../contenders/index.mjs";
import { race } from "../race.mjs";
import { load, piecesOf, WORKLOADS } from "../workloads/index.mjs";

/** The peer does not read reasoning. Its cost is quadratic: seconds at 40 KB, and many minutes at 400 KB. */
const PEER_KINDS = ["prose", "Chinese", "short call", "parallel calls", "code 4 KB"];
const SLOW_PEER_WORKLOAD = "hermes code 40 KB";
const WARM_UP_KINDS = [...PEER_KINDS, "reasoning"];
const WARM_UP_TOKENS = 100_000;

function entriesFor(workload, quick) {
  const { name, format, kind } = workload;
  const withPeer = peerReads(format) && (PEER_KINDS.includes(kind) || (name === SLOW_PEER_WORKLOAD && !quick));
  return [toolsift, floor, format === "hermes" && plainHermes, withPeer && peer]
    .filter(Boolean)
    .map((contender) => contender(workload));
}

/**
 * Shows each contender every kind of output first, as a server's would have seen, so that no figure depends on the
 * order of the workloads or on a filter. Single characters prove that the plain parser takes any chunking.
 */
export async function warmUp(tokenize) {
  for (const each of WORKLOADS.filter(({ kind }) => WARM_UP_KINDS.includes(kind))) {
    const workload = await load(each, tokenize);
    const times = Math.ceil(WARM_UP_TOKENS / workload.chunks.length);
    for (const contender of [toolsift, floor]) contender(workload).run(times);
    if (workload.format !== "hermes") continue;
    plainHermes({ ...workload, chunks: piecesOf(workload.text, 1) }).check();
    plainHermes(workload).run(times);
  }
}

export default async function* tokens(context) {
  await warmUp(context.tokenize);
  for (const workload of WORKLOADS) {
    const isHuge = workload.kind === "code 4 MB";
    if (!context.wants(workload.name) || (isHuge && (context.quick || workload.format !== "hermes"))) continue;
    const entries = entriesFor(await load(workload, context.tokenize), context.quick);
    yield { name: workload.name, unit: "ns a token", results: race(entries, context) };
  }
}
