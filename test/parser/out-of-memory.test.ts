import { describe, expect, test } from "vitest";
import { inFreshProcess } from "../support/fresh-process.ts";
import { text } from "../support/outcomes.ts";

/** With 4 MB, which is less than would retire the instance. */
const withLittleMemory = (source) =>
  inFreshProcess(
    `import { createBatch, createParser, parse, ToolsiftError } from "toolsift";
    import { fold } from "./test/support/fold.mjs";
    import { recordingSink } from "./test/support/sink.mjs";
    const options = { format: "hermes" };
    const holdsOn = '<tool_call>{"arguments": {"a": "';
    const failure = (action) => {
      try {
        for (let round = 0; round < 1e6; round++) action();
      } catch (error) {
        return error instanceof ToolsiftError ? error.code + ": " + error.message : String(error);
      }
    };
    const report = (value) => console.log(JSON.stringify(value));
    ${source}`,
    ["--wasm-max-mem-pages=64"],
  );

const OUT_OF_MEMORY = "out-of-memory: The parser ran out of memory, and this stream has ended.";

// A chunk of more than 32 characters is no token, and takes another path.
describe("running out of memory", () => {
  test.each([
    ["tokens", '"x".repeat(30)'],
    ["long strings", '"x".repeat(50_000)'],
    ["bytes", "new Uint8Array(50_000).fill(120)"],
  ])("on %s fails that parser, and spares the others", (_form, chunk) => {
    const result = withLittleMemory(`
      const other = createParser(options);
      other.push("Hi <tool_");
      const greedy = createParser(options);
      greedy.push(holdsOn);
      report([
        failure(() => greedy.push(${chunk})),
        failure(() => greedy.push("x")),
        [...other.push("box>"), ...other.finish()],
        parse("Next", options).content,
      ]);`);
    expect(result).toEqual([OUT_OF_MEMORY, expect.stringMatching(/^finished/), [text("<tool_box>")], "Next"]);
  });

  test("in a step fails that stream, and the chunks before and after it are read once", () => {
    const [error, after, rounds, before, behind] = withLittleMemory(`
      const { sink, events } = recordingSink();
      const batch = createBatch(sink);
      const streams = [0, 1, 2].map(() => batch.open(options));
      batch.step([1], [holdsOn]);
      let rounds = 0;
      const error = failure(() => rounds++ + batch.step(streams, ["a<", "x".repeat(30), "b<"]));
      batch.finish(0);
      batch.finish(2);
      report([error, failure(() => batch.finish(1)), rounds, fold(events[0]), fold(events[2])]);`);
    expect([error, after]).toEqual([OUT_OF_MEMORY, expect.stringMatching(/^finished/)]);
    expect([before, behind]).toEqual([[text("a<".repeat(rounds))], [text("b<".repeat(rounds))]]);
  });

  test("on creating a parser fails that one, and the next starts on a fresh instance", () => {
    const result = withLittleMemory(`
      const first = createParser(options);
      first.push("Hi <tool_");
      report([failure(() => createParser(options)), parse("Next", options).content, first.finish()]);`);
    expect(result).toEqual([OUT_OF_MEMORY, "Next", [text("<tool_")]]);
  });
});
