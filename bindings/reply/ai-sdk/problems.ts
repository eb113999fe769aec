/**
 * Tells the model what was wrong with a call that it broke. The SDK would tell it only that JSON parsing failed, which
 * is no help to a model that wrote tags. The problem travels in the call's metadata, so nothing is kept here.
 */
import type { ToolCall } from "../../shared/events.js";
import type { CallParams, OpenPart } from "./parts.js";

export function withProblem(part: OpenPart, call: ToolCall | undefined): OpenPart {
  if (!call || call.status === "complete") return part;
  const problem = call.problem ?? "the output ended before its arguments did";
  return { ...part, providerMetadata: { toolsift: { problem } } };
}

/** Every part of a request's messages. */
export const partsOf = ({ prompt = [] }: CallParams): OpenPart[] =>
  prompt.flatMap(({ content }) => (typeof content === "string" ? [] : content));

/** Replaces the SDK's error for each broken call in the history. */
export function explainProblems<P extends CallParams>(params: P): P {
  const problems = new Map<unknown, unknown>();
  for (const { type, toolCallId, providerOptions } of partsOf(params))
    if (type === "tool-call" && providerOptions?.toolsift) problems.set(toolCallId, providerOptions.toolsift.problem);
  if (problems.size === 0) return params;

  const explained = (part: OpenPart): OpenPart => {
    const problem = part.output?.type.startsWith("error") && problems.get(part.toolCallId);
    const value = `The call was not run, because it could not be read: ${problem}. Write it again.`;
    return problem ? { ...part, output: { type: "error-text", value } } : part;
  };
  const prompt = params.prompt?.map((message) =>
    typeof message.content === "string" ? message : { ...message, content: message.content.map(explained) },
  );
  return { ...params, prompt };
}
