/**
 * Chat Completions from a client to a chat upstream. Both speak one protocol, so the request goes on whole, with its
 * images, `n` and `logprobs`, and the reply comes back whole but for its leaked markup.
 */

import { readForwardedChatRequest } from "../../protocols/chat/request.js";
import { escapeSeparators } from "../../protocols/encoder.js";
import { errorBody } from "../../protocols/wires.js";
import { respond } from "../../reply/respond.js";
import { DRAIN_MS, headersFor } from "../../reply/start.js";
import { drain, type Feed, openFeed } from "../../reply/streams/feed.js";
import { statusError } from "../../reply/upstream/faults.js";
import { isObject, type JsonObject, tryParse } from "../../shared/json.js";
import { checkTools } from "../../tools/definitions.js";
import { publicError, withoutKey } from "../errors.js";
import type { Exchange } from "../exchange.js";
import { checkStop } from "../limits.js";
import { passHeaders } from "./headers.js";
import { ReplyRepair } from "./reply.js";
import { CHAT_PATH } from "./request.js";

export async function forwardChat(body: JsonObject, exchange: Exchange): Promise<Response> {
  const { settings, discovery, upstream, report } = exchange;
  const { stream = false, stop = [], tools = [], n = 1, ...given } = readForwardedChatRequest(body);
  checkStop(stop);
  checkTools(tools);
  const model = settings.model ?? given.model;
  const toolCalls = tools.length > 0 && given.tool_choice !== "none";
  const parsing = {
    ...settings.parsing,
    format: discovery.chatFormat(model),
    tools,
    toolCalls,
    onWarning: report.warn,
  };
  // The provider would match a stop string inside leaked markup too.
  const request = upstream.request(CHAT_PATH, { ...body, model, stop: undefined });
  settings.onPrompt?.(request.body);

  report.start(model, parsing);
  const response = await upstream.send(request, exchange.request.signal);
  if (!response.ok) return passHeaders(response, await refusal(response, exchange));
  const { holdCalls } = settings;
  const parallelCalls = given.parallel_tool_calls ?? true;
  const rules = { stop, parallelCalls, holdCalls, ...report.hooks() };
  // Some providers stream whatever they are asked. There is then no body to repair, so one is built.
  if (!stream && response.headers.get("content-type")?.startsWith("text/event-stream")) {
    const wire = { protocol: "openai-chat", model: model ?? "", contentFilter: "ending" } as const;
    return passHeaders(response, await respond(response, { ...parsing, ...rules, ...wire }));
  }
  const repair = new ReplyRepair({ parsing, ...rules }, stream, n);
  const feed = openFeed<Uint8Array>(response.body ?? []);
  return passHeaders(response, stream ? streamed(repair, feed, exchange) : await whole(repair, feed, exchange));
}

/** A provider's own error passes whole, with its code and details, unless it is an internal one. */
async function refusal(response: Response, { settings, report }: Exchange): Promise<Response> {
  const { status } = response;
  const text = await response.text().catch(() => "");
  const error = statusError(status, text);
  report.fail(error);
  report.end({ outcome: "error" });
  const parsed = tryParse(text);
  const passes = isObject(parsed) && isObject(parsed.error) && status !== 500;
  const body = passes ? withoutKey(text, settings.upstreamKey) : errorBody("openai-chat", publicError(error, settings));
  return new Response(body, { status: passes ? status : error.status, headers: headersFor(false) });
}

async function readInto(repair: ReplyRepair, feed: Feed<Uint8Array>): Promise<void> {
  const step = await feed.next();
  if (step.done) repair.finish();
  else repair.push(step.value);
}

function letGo(repair: ReplyRepair, feed: Feed<Uint8Array>): void {
  repair.release();
  // A connection serves another request only if its body is read to the end.
  if (repair.isDone && !repair.isStopped) void drain(feed, DRAIN_MS);
  else feed.cancel();
}

async function whole(repair: ReplyRepair, feed: Feed<Uint8Array>, { report }: Exchange): Promise<Response> {
  try {
    while (!repair.isDone) await readInto(repair, feed);
  } finally {
    letGo(repair, feed);
  }
  report.end(repair.end);
  return Response.json(repair.take()[0]);
}

function streamed(repair: ReplyRepair, feed: Feed<Uint8Array>, { settings, report }: Exchange): Response {
  const utf8 = new TextEncoder();
  const events = (frames: JsonObject[]) =>
    frames.map((frame) => `data: ${escapeSeparators(JSON.stringify(frame))}\n\n`).join("");
  let isCancelled = false;

  async function next(): Promise<[text: string, isLast: boolean]> {
    try {
      await readInto(repair, feed);
      // Providers send comments while a request waits in their queue. The client needs to hear something too.
      if (!repair.isDone) return [events(repair.take()) || ": keep-alive\n\n", false];
      letGo(repair, feed);
      report.end(repair.end);
      return [`${events(repair.take())}data: [DONE]\n\n`, true];
    } catch (error) {
      if (isCancelled) return ["", true];
      const sound = events(repair.take());
      letGo(repair, feed);
      report.fail(error);
      report.end({ outcome: "error" });
      // What was held is sent, but with no finish reason: a client that saw one would take the reply for whole.
      const held = events(repair.take().map(unfinished));
      return [`${sound}${held}data: ${errorBody("openai-chat", publicError(error, settings))}\n\n`, true];
    }
  }

  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const [text, isLast] = await next();
        if (isCancelled) return;
        controller.enqueue(utf8.encode(text));
        if (isLast) controller.close();
      },
      cancel() {
        isCancelled = true;
        report.end({ outcome: "aborted" });
        letGo(repair, feed);
      },
    },
    { highWaterMark: 0 },
  );
  return new Response(body, { headers: headersFor(true) });
}

const unfinished = (frame: JsonObject): JsonObject => ({
  ...frame,
  choices: (frame.choices as JsonObject[]).map((choice) => ({ ...choice, finish_reason: null })),
});
