/** What each step of a recording sends: the parser's events, or the frames of a wire protocol. */
import { createAnthropicEncoder, createChatEncoder, createResponsesEncoder } from "toolsift/encoders";
import type { Recording } from "./recording.js";
import type { ViewName } from "./state.js";

type LogName = Exclude<ViewName, "result">;

const encoders = {
  "openai-chat": createChatEncoder,
  "openai-responses": createResponsesEncoder,
  anthropic: createAnthropicEncoder,
};

/** Encoders make random ids, which must not change from one drawing to the next. */
const written = new WeakMap<Recording, Partial<Record<LogName, string[]>>>();

function write({ steps, finishReason, closeTruncated }: Recording, name: LogName): string[] {
  if (name === "events") return steps.map(({ events }) => events.map((event) => JSON.stringify(event)).join("\n"));
  const encoder = encoders[name]({ model: "playground", stream: true, closeTruncated });
  return steps.map((step) => {
    const frames = encoder.push(step.events);
    return (step === steps.at(-1) ? frames + encoder.finish({ reason: finishReason }) : frames).trimEnd();
  });
}

export function logOf(recording: Recording, name: LogName): readonly string[] {
  const logs = written.get(recording) ?? {};
  written.set(recording, logs);
  logs[name] ??= write(recording, name);
  return logs[name];
}
