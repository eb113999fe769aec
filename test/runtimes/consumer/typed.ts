// Compiled against the installed declarations. Each expected error shows that a type has not decayed to `any`.
import { createParser, type Event, type Format, parse, ToolsiftError } from "toolsift";
import { toolsiftMiddleware } from "toolsift/ai-sdk";
import * as core from "toolsift/core";
import { diagnose, type Finding } from "toolsift/diagnose";
import { createChatEncoder } from "toolsift/encoders";
import { hermes } from "toolsift/formats";
import { createGateway } from "toolsift/gateway";
import { toGbnf, writeCalls } from "toolsift/grammar";
import { createTranscoder, respond } from "toolsift/http";
import { createJsonDiffer } from "toolsift/json";
import { parseStream } from "toolsift/streams";
import { createTemplate } from "toolsift/template";
import { createVocabulary } from "toolsift/tokens";
import { readUpstream } from "toolsift/upstream";

const format: Format = hermes;
const events: readonly Event[] = core.createParser({ format }).push("Hello");
export const frames: string = createChatEncoder({ model: "m", stream: true }).push(events);
export const content: string = parse("Hello", { format: "hermes" }).content;
export const reply: Promise<Response> = respond(["Hello"], { protocol: "anthropic", model: "m", format });
export const streamed: AsyncIterable<Event> = parseStream(["Hello"], { format });
export const bytes: Uint8Array = createTranscoder({ protocol: "anthropic", model: "m", format }).finish();
export const fromIds: Event[] = createParser({ format, vocabulary: createVocabulary({}) }).pushTokens([1]);
export const written: string = writeCalls([{ name: "f", arguments: {} }], { format });
export const inferred: Format | undefined = createTemplate("{{ messages }}").format;
export const findings: Finding[] = diagnose("Hello", { format });
export const served: Promise<Response> = createGateway({ upstream: "http://upstream.test" }).fetch("/v1/models");
export const isMisuse = (error: unknown) => error instanceof ToolsiftError && error.code === "finished";

// @ts-expect-error: a chunk is a string or bytes.
createParser({ format }).push(42);
// @ts-expect-error: toolsift/core knows no names.
core.createParser({ format: "hermes" });
// @ts-expect-error: a format is no string.
export const name: string = hermes;
// @ts-expect-error: a delta is a string or bytes.
createJsonDiffer().push(42);
// @ts-expect-error: the format is required.
parseStream(["Hello"], {});
// @ts-expect-error: the model is required.
createChatEncoder({});
// @ts-expect-error: a number is no source.
readUpstream(42);
// @ts-expect-error: no such protocol.
respond(["Hello"], { protocol: "smtp", model: "m", format });
// @ts-expect-error: a number is no format.
toolsiftMiddleware({ format: 42 });
// @ts-expect-error: no such choice.
toGbnf({ format, tools: [], toolChoice: "sometimes" });
// @ts-expect-error: the messages are required.
createTemplate("{{ messages }}").render({});
// @ts-expect-error: a vocabulary is no number.
export const size: number = createVocabulary({});
// @ts-expect-error: a number is no upstream.
createGateway({ upstream: 8080 });
// @ts-expect-error: the format is required.
diagnose("Hello", {});
