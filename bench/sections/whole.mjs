// `parse` of a whole 400 KB call, beside `JSON.parse` of its arguments alone.
import { parse } from "toolsift";
import { expectSame } from "../outcome.mjs";
import { race } from "../race.mjs";
import { FORMATS, piecesOf, write } from "../workloads/index.mjs";

const NS_PER_MICROSECOND = 1000;

/** Reading a character makes the engine join a string that was left in pieces, as any use of it would. */
const middleOf = (text) => text.charCodeAt(text.length >> 1);
const flat = (text) => piecesOf(text, text.length)[0];

export default function* whole(context) {
  for (const format of FORMATS) {
    const name = `${format} code 400 KB`;
    if (!context.wants(name)) continue;
    const { text, options, expected } = write({ format, kind: "code 400 KB" });
    const { input } = expected.calls[0];
    const [output, json] = [flat(text), flat(JSON.stringify(input))];
    const entry = (contender, read, check) => ({
      name: contender,
      units: NS_PER_MICROSECOND,
      check: () => check(read()),
      run(times) {
        let sum = 0;
        for (let time = 0; time < times; time++) sum += middleOf(read());
        return sum;
      },
    });
    const entries = [
      entry(
        "toolsift",
        () => parse(output, options, "stop").toolCalls[0].arguments,
        (result) => expectSame(JSON.parse(result), input, "The output of toolsift"),
      ),
      entry(
        "JSON.parse",
        () => JSON.parse(json).content,
        (result) => expectSame(result, input.content, "The output of JSON.parse"),
      ),
    ];
    yield { name, unit: "µs", results: race(entries, context) };
  }
}
