import { createParser, parse } from "toolsift";
import { describe, expect, test } from "vitest";
import { coderCall, hermesCall, parameter } from "../support/calls.ts";
import { casesIn } from "../support/cases.ts";
import { bytesOf, fixedIds, fold, pieces, recordingBatch, segmentsOf } from "../support/events.ts";
import { complete, expectError, text, thrownBy } from "../support/outcomes.ts";

const hermes = { format: "hermes", ...fixedIds };
const cases = casesIn("test/cases");
const output = `Before ${hermesCall('{"a": "one\ttab"}')} between ${hermesCall("{'b': 2}", "g")} after`;
const segments = [
  text("Before "),
  complete("f", '{"a":"one\\ttab"}'),
  text(" between "),
  complete("g", '{"b":2}'),
  text(" after"),
];

/** A parser that waits in the middle of a key. The returned function ends it, and checks what it gave. */
function bystander() {
  const parser = createParser(hermes);
  const cut = output.indexOf('": "one');
  const events = parser.push(output.slice(0, cut));
  return () => expect(fold([...events, ...parser.push(output.slice(cut)), ...parser.finish()])).toMatchObject(segments);
}

/** Holding this much grows the memory, and retires its instance. */
const growMemory = () => parse(`<tool_call>{"arguments": {"a": "${"S".repeat(5 << 20)}`, hermes);

describe("a stream that takes over the memory of another", () => {
  test.each(["dispose", "finish"])("shows nothing of it after %s", (end) => {
    const expected = cases.map((each) => segmentsOf([each.input], each.options, each.finish));
    cases.forEach((each, at) => {
      const other = cases[(at * 7 + 3) % cases.length];
      const earlier = createParser(other.options);
      earlier.push(other.input.slice(0, Math.ceil(other.input.length * 0.7)));
      earlier.push(bytesOf("🌊").subarray(0, 3));
      earlier[end]();
      expect(segmentsOf([each.input], each.options, each.finish), each.id).toEqual(expected[at]);
    });
  });

  test.each(["dispose", "finish"])("is out of that parser's reach after %s", (end) => {
    const earlier = createParser(hermes);
    earlier[end]();
    const later = createParser(hermes);
    later.push("<tool_");
    for (const chunk of ["x", "", "x".repeat(100), bytesOf("x")]) expectError(() => earlier.push(chunk), "finished");
    expectError(() => earlier.finish(), "finished");
    expect(earlier.held).toBe("");
    earlier.dispose();
    createParser(hermes).push("<thin");
    expect(later.finish()).toEqual([text("<tool_")]);
  });
});

describe("streams that share an instance", () => {
  test("give, interleaved, what each gives alone", () => {
    const streams = cases.map((each, at) => ({
      ...each,
      parser: createParser({ ...fixedIds, ...each.options }),
      chunks: pieces(at % 2 ? bytesOf(each.input) : each.input, [3, 11, 64][at % 3]),
      events: [],
    }));
    for (let at = 0, live = streams; live.length > 0; at++) {
      for (const { parser, chunks, events, finish } of live)
        events.push(...(at < chunks.length ? parser.push(chunks[at]) : parser.finish(finish)));
      live = live.filter(({ chunks }) => at < chunks.length);
    }
    for (const { id, input, options, finish, events } of streams)
      expect(fold(events), id).toEqual(segmentsOf([input], options, finish));
  });

  test("go on after one grows the memory, beside those on the next instance", () => {
    const onOld = bystander();
    const tokenByToken = createParser(hermes);
    tokenByToken.push("One");
    growMemory();
    const onNew = bystander();
    expect(tokenByToken.push(" two <|im_")).toEqual([text(" two ")]);
    expect(tokenByToken.held).toBe("<|im_");
    onOld();
    onNew();
  });

  test("are each handed arrays of their own", () => {
    const parser = createParser(hermes);
    parser.push("<").push(text("mine"));
    expect(parser.push("t")).toEqual([]);
    expect(createParser(hermes).finish()).toEqual([]);
  });
});

describe.each([
  ["whole", [output]],
  ["in tokens", pieces(output, 30)],
  ["as bytes", [bytesOf(output)]],
])("with the output %s, a generateId", (_form, chunks) => {
  /** Runs the output through a parser whose `generateId` first does `action` to it. */
  function withCallback(action) {
    const generateId = () => {
      action(parser);
      return "id";
    };
    const parser = createParser({ format: "hermes", generateId });
    return { parser, run: () => [...chunks.flatMap((chunk) => parser.push(chunk)), ...parser.finish()] };
  }

  test("that throws ends its own stream only, with that very error", () => {
    const check = bystander();
    const failure = new Error("no ids left");
    const { parser, run } = withCallback(() => {
      throw failure;
    });
    expect(thrownBy(run)).toBe(failure);
    expectError(() => parser.push("x"), "finished");
    check();
  });

  test("that disposes its parser gets nothing of the stream that takes its place", () => {
    const successors = [];
    const { parser } = withCallback((own) => {
      own.dispose();
      successors.push(bystander());
    });
    const events = [];
    for (const chunk of chunks) if (successors.length === 0) events.push(...parser.push(chunk));
    expect(events.filter(({ type }) => type !== "tool-call-start")).toEqual([text("Before ")]);
    expectError(() => parser.finish(), "finished");
    expect(successors).toHaveLength(1);
    successors[0]();
  });

  test("that feeds or finishes its own parser is refused, and the stream goes on", () => {
    const { run } = withCallback((own) => {
      for (const chunk of ["x", bytesOf("x")]) expectError(() => own.push(chunk), "reentered");
      expectError(() => own.finish(), "reentered");
    });
    expect(fold(run())).toMatchObject(segments);
  });

  test.each([
    ["runs another parser", () => bystander()()],
    ["makes another parser give much rewritten text", () => parse(hermesCall(`{"s": "${"\t".repeat(3e5)}"}`), hermes)],
    ["grows the memory", growMemory],
    [
      "steps a batch",
      () => {
        const { batch, events } = recordingBatch();
        const stream = batch.open({ format: "qwen3_coder" });
        const tokens = pieces(coderCall(parameter("s", "SECRET")), 9);
        batch.step(Array(tokens.length).fill(stream), tokens);
        expect(fold(events[stream])).toMatchObject([complete("f", '{"s":"SECRET"}')]);
      },
    ],
  ])("that %s leaves both whole", (_what, action) => {
    expect(fold(withCallback(action).run())).toMatchObject(segments);
  });
});

test("much text that waits to be read survives a callback whose own parser gives more", () => {
  const escaped = (count, unit) => hermesCall(`{"a": "${unit.repeat(count)}"}`);
  const generateId = () => parse(bytesOf(escaped(45_000, "\x01")), hermes).toolCalls[0].id;
  expect(parse(escaped(10_000, "\t"), { format: "hermes", generateId }).segments).toMatchObject([
    complete("f", JSON.stringify({ a: "\t".repeat(10_000) })),
  ]);
});

describe.each([
  ["strings", output],
  ["bytes", bytesOf(output)],
])("in a batch of %s, a sink", (form, input) => {
  const tokens = pieces(input, 9);

  /** Three streams in step. `action` runs on each event of the middle one, which is not fed once it has thrown. */
  function run(action) {
    const { batch, events } = recordingBatch(form === "bytes", (stream, event) => stream === 1 && action(batch, event));
    let live = [0, 1, 2].map(() => batch.open(hermes));
    const errors = [];
    for (const token of tokens) {
      try {
        batch.step(live, Array(live.length).fill(token));
      } catch (error) {
        errors.push(error);
        live = [0, 2];
      }
    }
    for (const stream of live) batch.finish(stream);
    for (const stream of live) expect(fold(events[stream])).toMatchObject(segments);
    return { batch, errors, events: events[1] };
  }

  test.each(["text", "tool-call-start", "tool-call-delta", "tool-call-end"])(
    "that throws on %s ends that stream only",
    (type) => {
      const failure = new Error("the client left");
      const { batch, errors, events } = run((_batch, event) => {
        if (event.type === type) throw failure;
      });
      expect(errors).toEqual([failure]);
      expect(events.findIndex((event) => event.type === type)).toBe(events.length - 1);
      expectError(() => batch.finish(1), "finished");
    },
  );

  test("that disposes its stream hears no more of it", () => {
    const { errors, events } = run((batch, { type }) => type === "tool-call-start" && batch.dispose(1));
    expect(events.at(-1).type).toBe("tool-call-start");
    expect(errors.map(({ code }) => code)).toEqual(["finished"]);
  });

  test("that feeds or finishes in its own batch is refused, and the step goes on", () => {
    const { errors } = run((batch) => {
      expectError(() => batch.step([0], [tokens[0]]), "reentered");
      expectError(() => batch.finish(2), "reentered");
    });
    expect(errors).toEqual([]);
  });

  test("that runs a parser, another batch, or grows the memory leaves all whole", () => {
    const other = recordingBatch();
    const { errors } = run((_batch, { type, index }) => {
      bystander()();
      const stream = other.batch.open(hermes);
      other.batch.step([stream, stream], ["SECRET <", "SECRET"]);
      expect(fold(other.events[stream].splice(0))).toEqual([text("SECRET <SECRET")]);
      other.batch.finish(stream);
      if (type === "tool-call-end" && index === 0) growMemory();
    });
    expect(errors).toEqual([]);
  });

  test("that replaces a stream in mid-step does not hand its chunks to the new one", () => {
    let successor: number | undefined;
    const { batch, events } = recordingBatch(form === "bytes", () => {
      if (successor !== undefined) return;
      batch.dispose(1);
      successor = batch.open(hermes);
    });
    const streams = [batch.open(hermes), batch.open(hermes)];
    batch.step([...streams, 1], [tokens[0], tokens[0], input]);
    batch.finish(successor);
    expect(events).toEqual([[text("Before ")]]);
  });
});

test("one step feeds streams on an old and a new instance", () => {
  const { batch, events } = recordingBatch();
  const old = [batch.open(hermes), batch.open(hermes)];
  growMemory();
  const streams = [old[0], batch.open(hermes), old[1]];
  for (const token of pieces(output, 5)) batch.step(streams, [token, token, token]);
  for (const stream of streams) batch.finish(stream);
  expect(events.map(fold)).toMatchObject([segments, segments, segments]);
});

test("a trap in the caller's own WebAssembly is not taken for the core's", () => {
  const trap = new WebAssembly.RuntimeError("unreachable");
  const generateId = () => {
    throw trap;
  };
  expect(thrownBy(() => parse(hermesCall("{}"), { format: "hermes", generateId }))).toBe(trap);
});

test("a sink hears no more of a stream that generateId has disposed", () => {
  const { batch, events } = recordingBatch();
  const generateId = () => {
    batch.dispose(0);
    return "id";
  };
  batch.step([batch.open({ format: "hermes", generateId })], ['<tool_call>{"name": "f"']);
  expect(events).toEqual([]);
});
