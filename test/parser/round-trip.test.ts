import fc from "fast-check";
import { createParser, parse } from "toolsift";
import * as formats from "toolsift/formats";
import { expect, test } from "vitest";
import { schemaOf } from "../support/literals.js";
import { turns } from "../support/turns.js";
import { writers } from "../support/writers.js";

const names = Object.values(formats).map((format) => format.name);

test("every format has a writer", () => {
  expect(Object.keys(writers).sort()).toEqual(names.toSorted());
});

/** Segments or events as the turn that they hold. Writers put line breaks of their own around prose. */
function turnOf(parts) {
  const prose = (type) =>
    parts
      .filter((part) => part.type === type)
      .map((part) => part.text)
      .join("")
      .trim();
  const calls = parts
    .filter((part) => part.type === "tool-call" || part.type === "tool-call-end")
    .map((call) => {
      expect(call).toMatchObject({ status: "complete", repaired: false });
      return { name: call.name, args: JSON.parse(call.arguments) };
    });
  return { reasoning: prose("reasoning"), text: prose("text"), calls };
}

function stream(input, sizes, options) {
  const parser = createParser(options);
  const events = [];
  for (let at = 0, step = 0; at < input.length; step++) {
    const end = at + sizes[step % sizes.length];
    events.push(...parser.push(input.slice(at, end)));
    at = end;
  }
  events.push(...parser.finish("stop"));

  for (const end of events.filter((event) => event.type === "tool-call-end")) {
    const deltas = events.filter((event) => event.type === "tool-call-delta" && event.index === end.index);
    expect(deltas.map((event) => event.delta).join("")).toBe(end.arguments);
  }
  return events;
}

const chunkSizes = fc.array(fc.integer({ min: 1, max: 24 }), { minLength: 1, maxLength: 6 });

test.each(names)("%s: a written turn parses back to its values, whole and in chunks", (format) => {
  const writer = writers[format];
  const property = fc.property(turns(writer), chunkSizes, (turn, sizes) => {
    const output = writer.write(turn);
    const tools = turn.calls.map(({ name, args }) => ({ name, inputSchema: schemaOf(args) }));
    const options = { format, tools };
    const hint = JSON.stringify(output);
    expect(turnOf(parse(output, options).segments), hint).toEqual(turn);
    expect(turnOf(stream(output, sizes, options)), hint).toEqual(turn);
    expect(turnOf(stream(new TextEncoder().encode(output), sizes, options)), hint).toEqual(turn);
  });
  fc.assert(property, { seed: 20_261, numRuns: 40 });
});
