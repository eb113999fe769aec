/** Under xgrammar, each format's grammar takes the turns that real chat templates render. */
import { getFormat, parse } from "toolsift";
import { toStructuralTag } from "toolsift/grammar";
import { expect, test } from "vitest";
import { withoutEndOfTurn } from "../prompt/grammar/support.ts";
import { acceptor } from "../prompt/grammar/xgrammar.ts";
import { tools, turnsWithCalls } from "./template-turns.ts";

/** A grammar should refuse a turn that is read only with a repair. */
function isSound({ output, format, prompt }) {
  const { toolCalls } = parse(output, { format, tools, prompt }, "stop");
  return toolCalls.length > 0 && toolCalls.every(({ status, repaired }) => status === "complete" && !repaired);
}

/** DeepSeek's first templates forget the end of the section after a lone call. */
const isUnclosed = ({ output }) => output.endsWith("<｜tool▁call▁end｜>");

const sound = turnsWithCalls.filter((turn) => isSound(turn) && !isUnclosed(turn));

test.each([...new Set(sound.map(({ format }) => format))])("%s", async (format) => {
  const acceptors = new Map();
  const refused = [];
  for (const { template, scenario, prompt, output, expect: expected } of sound.filter(
    (turn) => turn.format === format,
  )) {
    for (const toolChoice of expected.content ? ["auto"] : ["auto", "required"]) {
      const tag = toStructuralTag({ format, tools, toolChoice, prompt });
      if (!acceptors.has(tag.format.grammar)) acceptors.set(tag.format.grammar, await acceptor(tag));
      if (!acceptors.get(tag.format.grammar)(withoutEndOfTurn(output, getFormat(format))))
        refused.push(`${template} ${scenario} ${toolChoice} ${JSON.stringify(output)}`);
    }
  }
  expect(refused).toEqual([]);
});
