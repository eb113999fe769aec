// A program written against release 8b853fc. It uses every type, option and field of that release, and is only compiled.
// Never change it to fit the package: an error here is an error in users' programs.
import type * as main from "toolsift";
import {
  createBatch,
  createByteBatch,
  createParser,
  defaultLimits,
  detectFormat,
  formatNames,
  getFormat,
  parse,
  ToolsiftError,
} from "toolsift";
import { type ToolsiftMiddleware, toolsiftMiddleware } from "toolsift/ai-sdk";
import * as core from "toolsift/core";
import * as encoders from "toolsift/encoders";
import { hermes } from "toolsift/formats";
import { type Protocol, type RespondOptions, respond } from "toolsift/http";
import * as json from "toolsift/json";
import { createParserStream, parseStream, type StreamOptions } from "toolsift/streams";
import * as upstream from "toolsift/upstream";

/** Compiles only if the value has the type. */
declare function is<T>(value: T): void;
declare const bytes: Uint8Array;

// Formats

const marker: main.Marker = { oneOf: ["<a>", "<b>"] };
const pattern: main.Pattern = ["a", { oneOf: ["b"] }, { optional: "c" }, { missable: "d" }, { anyOf: ["e"] }];
const tags: main.Tags = { open: marker, close: "</a>" };
const bodies: main.Body[] = [
  { type: "json" } satisfies main.JsonBody,
  {
    type: "call-object",
    nameKeys: ["n"],
    argumentKeys: ["a"],
    idKeys: ["i"],
    nameIsKey: false,
  } satisfies main.CallObjectBody,
  { type: "python" } satisfies main.PythonBody,
  { type: "delimited", quote: "|" } satisfies main.DelimitedBody,
  {
    type: "tagged",
    open: pattern,
    valueOpen: marker,
    close: marker,
    padded: true,
    verbatim: { open: "[", close: "]" },
    statedTypes: { string: ["true"], none: [""] },
    entities: true,
  } satisfies main.TaggedBody,
  { type: "elements", open: "<{key}>", close: "</{key}>", item: "item" } satisfies main.ElementsBody,
  { type: "raw", key: "code" } satisfies main.RawBody,
];
const places: main.Place[] = [
  "anywhere",
  "segment",
  "bare",
  "bare-segment",
  "bare-output",
  "fence",
  "header",
  "message",
];
const call: main.Call = { open: pattern, body: bodies, close: [marker], wrapperMissable: true, tentative: true };
const section: main.Section = {
  open: pattern,
  calls: [call],
  separator: marker,
  joiner: marker,
  close: marker,
  wrapperMissable: true,
};
const format: main.Format = {
  version: 1,
  name: "mine",
  aliases: ["ours"],
  sample: "",
  specialTokens: ["<a>"],
  reasoning: [tags],
  callsInReasoning: true,
  endOfTurn: ["<end>"],
  wrappers: [tags],
  ignore: (["anywhere", "segment", "output"] as const).map((where) => ({ marker, where })),
  messages: {
    start: marker,
    headers: (["text", "reasoning", "calls"] as const).map((holds) => ({ header: pattern, holds })),
  } satisfies main.Messages,
  calls: [section, ...places.map((where): main.Call & main.Placed => ({ ...call, where, needsTools: true }))],
  nameAffixes: [{ prefix: "functions.", counter: ":" } satisfies main.NameAffix],
  nameIsId: true,
  generatedId: { prefix: "", length: 9 },
};
is<main.Format[]>([hermes, { ...getFormat("hermes"), name: "changed" }, {}]);
is<readonly string[] | undefined>(hermes.specialTokens);
is<readonly string[]>(formatNames);
is<string | undefined>(
  detectFormat({ model: null, chatTemplate: [{ template: "" }] }) ?? detectFormat({ model: "m", chatTemplate: "" }),
);

// Parsing

const limits: main.Limits = { held: 1024, nesting: 1, nameLength: 1, keyLength: 1, calls: 1, schemaDepth: 1 };
is<main.Limits>(defaultLimits);
is<main.Tools[]>([[{ name: "f" }], { f: {} }]);
const options: main.ParserOptions = {
  format: "hermes",
  tools: null,
  startInReasoning: true,
  prompt: "",
  reasoning: true,
  toolCalls: true,
  callsInReasoning: true,
  callsInFences: true,
  textAfterCalls: "drop",
  unknownTools: "text",
  coerce: true,
  closeTruncated: true,
  partialArguments: true,
  generateId: ({ index, name, modelId }: main.IdRequest) => modelId ?? name + index.toFixed(),
  limits,
};
is<main.ParserOptions<main.Format>>({ format, textAfterCalls: "keep", unknownTools: "call", limits: { calls: 1 } });

const outcome: main.CallOutcome = { status: "malformed", repaired: false, problem: "", raw: "" };
const toolCall: main.ToolCall = { ...outcome, id: "", name: "", arguments: "" };
const events: main.Event[] = [
  { type: "text", text: "" } satisfies main.TextEvent,
  { type: "reasoning", text: "" } satisfies main.ReasoningEvent,
  { type: "tool-call-start", index: 0, id: "", name: "" } satisfies main.ToolCallStartEvent,
  { type: "tool-call-delta", index: 0, delta: "", partial: {} } satisfies main.ToolCallDeltaEvent,
  { type: "tool-call-end", index: 0, ...toolCall } satisfies main.ToolCallEndEvent,
];

/** A new kind of event or status would leave a user's switch without its case. */
function read(event: main.Event): string {
  switch (event.type) {
    case "text":
    case "reasoning":
      return event.text;
    case "tool-call-start":
      return event.id + event.name;
    case "tool-call-delta":
      is<Record<string, unknown> | undefined>(event.partial);
      return event.delta;
    case "tool-call-end":
      is<"complete" | "truncated" | "malformed">(event.status satisfies main.Status);
      return event.problem ?? event.raw ?? event.arguments;
  }
}

const parser: main.Parser = createParser(options);
is<string[]>(
  [
    ...parser.push("" satisfies main.Chunk),
    ...parser.push(bytes),
    ...parser.finish(),
    ...parser.finish("stop" satisfies main.FinishReason),
  ].map(read),
);
is<string>(parser.held);
is<Disposable>(parser);
parser.dispose();

const result: main.ParseResult = parse(bytes, options, "length");
is<{ segments: main.Segment[]; content: string; reasoning: string; toolCalls: main.ToolCallSegment[] }>(result);
is<main.Segment>({ type: "tool-call", ...toolCall });

is<main.ErrorCode[]>([
  "unknown-format",
  "invalid-format",
  "invalid-option",
  "invalid-tools",
  "invalid-chunk",
  "finished",
  "reentered",
  "out-of-memory",
  "wasm-unavailable",
  "upstream",
]);
is<Error & { code: main.ErrorCode }>(new ToolsiftError("finished", "", { cause: 1 }));

// Batches

const callSink = {
  toolCallStart(_stream: number, _index: number, _id: string, _name: string) {},
  toolCallEnd(_stream: number, _index: number, _outcome: main.CallOutcome) {},
};
const onText = (_stream: number, _text: string) => {};
const onBytes = (_stream: number, _bytes: Uint8Array, _from: number, _to: number) => {};
const sink: main.Sink = {
  ...callSink,
  text: onText,
  reasoning: onText,
  toolCallDelta(_stream: number, _index: number, _delta: string) {},
};
const byteSink: main.ByteSink = {
  ...callSink,
  text: onBytes,
  reasoning: onBytes,
  toolCallDelta(_stream: number, _index: number, _bytes: Uint8Array, _from: number, _to: number) {},
};
const batch: main.Batch = createBatch(sink);
const byteBatch: main.ByteBatch = createByteBatch(byteSink);
batch.step([batch.open(options)], [""]);
byteBatch.step(Int32Array.of(byteBatch.open(options)), bytes, Uint32Array.of(0));
for (const each of [batch, byteBatch]) {
  each.finish(0);
  each.finish(0, "stop");
  each.dispose(0);
}

// toolsift/core

is<core.Parser>(core.createParser({ format } satisfies core.ParserOptions<core.Format>));
is<core.ParseResult>(core.parse("", { format }, "stop"));
is<core.Batch<core.Format>>(core.createBatch(sink satisfies core.Sink));
is<core.ByteBatch<core.Format>>(core.createByteBatch(byteSink satisfies core.ByteSink));
is<[core.Limits, core.Event[], core.Tools, core.Body[], core.ErrorCode]>([
  core.defaultLimits,
  events,
  [],
  bodies,
  new core.ToolsiftError("finished", "").code,
]);

// toolsift/json

const jsonOptions: json.JsonOptions = { repair: true, limits: { nesting: 1 } };
const differ: json.JsonDiffer = json.createJsonDiffer(jsonOptions);
type Patch = { path: json.JsonPath } & (
  | { op: "add"; value: json.JsonValue }
  | { op: "append"; text: string }
  | { op: "done" }
);
is<Patch[]>([...differ.push(""), ...json.createJsonDiffer().push(bytes)] satisfies json.JsonPatch[]);
is<(json.JsonValue | undefined)[]>([differ.value, differ.snapshot(), json.parsePartialJson("", jsonOptions)]);
const jsonResult: json.JsonResult = differ.finish("stop");
is<[Patch[], main.Status, boolean, string | undefined, number | undefined]>([
  jsonResult.patches,
  jsonResult.status,
  jsonResult.repaired,
  jsonResult.problem,
  jsonResult.offset,
]);

// toolsift/streams

const streamOptions: StreamOptions = { ...options, finishReason: () => undefined };
for (const source of [
  ["", bytes],
  new ReadableStream<string>(),
  (async function* () {
    yield bytes;
  })(),
])
  is<AsyncIterableIterator<main.Event>>(parseStream(source, streamOptions));
is<ReadableStream<main.Event>>(new ReadableStream<main.Chunk>().pipeThrough(createParserStream(streamOptions)));

// toolsift/encoders

const encoderOptions: encoders.EncoderOptions = { model: "m", stream: null, closeTruncated: undefined };
const usage: encoders.Usage = { inputTokens: 1, outputTokens: 1, cachedTokens: 1, reasoningTokens: 1 };
const ending: encoders.Ending = { reason: "stop", usage };
const failure: encoders.Failure = { message: "", status: 500 };
const everyEncoder: encoders.Encoder[] = [
  encoders.createChatEncoder({ model: "m", reasoningField: "reasoning" } satisfies encoders.ChatEncoderOptions),
  encoders.createResponsesEncoder({ model: "m", reasoningAs: "content" } satisfies encoders.ResponsesEncoderOptions),
  encoders.createAnthropicEncoder(encoderOptions),
];
for (const encoder of everyEncoder)
  is<string[]>([encoder.push(events), encoder.finish(), encoder.finish(ending), encoder.fail(failure)]);

// toolsift/upstream

const sources: upstream.UpstreamSource[] = [new Response(), ["", bytes, {}]];
for (const source of sources)
  for await (const record of upstream.readUpstream(source, { maxFrameLength: 1 } satisfies upstream.UpstreamOptions)) {
    is<upstream.UpstreamRecord>(record);
    if (record.type !== "finish") read(record);
    else is<[upstream.FinishRecord, encoders.Ending, main.Event[]]>([record, record, parser.finish(record.reason)]);
  }
is<(ToolsiftError & { status: number })[]>([new upstream.UpstreamError(""), new upstream.UpstreamError("", 429)]);

// toolsift/http

for (const protocol of ["openai-chat", "openai-responses", "anthropic"] satisfies Protocol[] as Protocol[]) {
  const respondOptions: RespondOptions = {
    ...options,
    protocol,
    model: "m",
    stream: true,
    reasoningField: "reasoning_content",
    reasoningAs: "summary",
    keepAlive: 1,
    maxFrameLength: 1,
    onError(_error: unknown) {},
  };
  for (const source of [...sources, Promise.resolve(new Response())])
    is<Promise<Response>>(respond(source, respondOptions));
}

// toolsift/ai-sdk

is<"v3">((toolsiftMiddleware(options) satisfies ToolsiftMiddleware).specificationVersion);
