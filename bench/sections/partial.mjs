// The `partialArguments` option on a long string that follows few keys or many. Only the string's tokens are timed.
import { createParser } from "toolsift";
import { expectSame } from "../outcome.mjs";
import { resultOf } from "../race.mjs";
import { prose } from "../workloads/text.mjs";

const WIDTHS = { "1 key": 1, "100 keys": 100, "1,000 keys": 1000, "10,000 keys": 10_000 };

export default async function* partial({ tokenize, pace, now }) {
  const text = prose(16_000, 1);
  const [tokens] = await tokenize([JSON.stringify(text)]);

  function sample(width) {
    const members = Array.from({ length: width }, (_, n) => `"key_${n}": ${n}, `).join("");
    const parser = createParser({ format: "hermes", partialArguments: true });
    parser.push(`<tool_call>{"name": "f", "arguments": {${members}"text": `);
    const start = now();
    for (const token of tokens) parser.push(token);
    const elapsed = now() - start;
    const last = [...parser.push("}}</tool_call>"), ...parser.finish()].findLast((event) => event.partial).partial;
    expectSame([Object.keys(last).length, last.text], [width + 1, text], "The last partial value");
    return (elapsed * 1e6) / tokens.length;
  }

  const rounds = Array.from({ length: pace.rounds }, () => Object.values(WIDTHS).map(sample));
  const results = Object.keys(WIDTHS).map((name, at) => [name, resultOf(rounds.map((round) => round[at]))]);
  yield { name: "hermes", unit: "ns a token", results: Object.fromEntries(results) };
}
