/**
 * An upstream does not say which images it takes, except by refusing one. An agent keeps an image in its history for
 * good, so that would end its session. The upstream is asked again, with notes in the place of what it may have refused.
 */
import { attachmentLeftOut, isUsualImage, withNotesFor } from "../protocols/attachments.js";
import type { Attachment, Conversation } from "../protocols/conversation.js";
import { OVERFLOW_CODE } from "../protocols/encoder.js";
import type { Steering } from "../reply/splitter/steering.js";
import { UpstreamError } from "../reply/upstream/records.js";
import type { Exchange, Plan } from "./exchange.js";
import { SETUP } from "./upstream-errors.js";

/**
 * As in llama.cpp's "image input is not supported" and vLLM's "not a multimodal model". Of Ollama's two runners, one
 * "failed to process inputs", and the other stops.
 */
const ABOUT_ATTACHMENTS =
  /image|multi-?modal|\bvision|\bfile\b|\bpdf|content must be a string|content\[\]\.type|process inputs|runner has unexpectedly stopped/i;

/** What to leave out, in turn: all but PNG and JPEG, which every model that can see takes, and then those too. */
const STEPS = [(attachment: Attachment) => !isUsualImage(attachment), () => true];

type Attempt = Pick<Plan, "request" | "steering">;

/** `attachments` are those that `first` sends. `planWithout` makes the same request with notes for some of them. */
export function withoutRefused(
  first: Steering | undefined,
  attachments: readonly Attachment[],
  planWithout: (isLeftOut: (attachment: Attachment) => boolean) => Attempt | Promise<Attempt>,
  { report, upstream, request, settings }: Exchange,
): Steering | undefined {
  if (attachments.length === 0) return first;
  let [steering, sent] = [first, attachments];

  function leaveOut(steps: typeof STEPS) {
    const isLeftOut = steps.find((step) => sent.some(step));
    if (!isLeftOut) return undefined;
    sent = sent.filter((attachment) => !isLeftOut(attachment));
    report.warn(attachmentLeftOut);
    const source = async () => {
      const next = await planWithout(isLeftOut);
      steering = next.steering;
      return upstream.start(next.request, request.signal);
    };
    return { parsing: {}, source };
  }

  return {
    get watches() {
      return steering?.watches ?? "calls";
    },
    event: (event, sofar) => steering?.event(event, sofar) ?? [event],
    end: (reason, sofar) => steering?.end(reason, sofar) ?? [],
    refused(error) {
      if (!mayBeRefusal(error)) return steering?.refused(error);
      if (ABOUT_ATTACHMENTS.test(error.message)) return leaveOut(STEPS) ?? steering?.refused(error);
      // A local server passes on its decoder's words, which could be any.
      return steering?.refused(error) ?? (settings.server === "chat" ? undefined : leaveOut(STEPS.slice(0, 1)));
    },
  };
}

/** An overflow must reach the agent, which then compacts its history, and a busy server its retries. */
const mayBeRefusal = (error: unknown): error is UpstreamError =>
  error instanceof UpstreamError &&
  error.cause === undefined &&
  ![429, 503, 504].includes(error.status) &&
  ![OVERFLOW_CODE, SETUP].includes(error.upstreamCode ?? "");

/** Plans a reply that outlasts a refusal of its images. */
export async function planWithImages(
  conversation: Conversation,
  plan: (conversation: Conversation, exchange: Exchange) => Plan | Promise<Plan>,
  exchange: Exchange,
): Promise<Plan> {
  const first = await plan(conversation, exchange);
  if (!first.hasImages) return first;
  const parts = conversation.messages.flatMap(({ parts = [] }) => parts);
  const images = parts.filter((part): part is Attachment => typeof part !== "string" && part.image !== undefined);
  const planWithout = (isLeftOut: (attachment: Attachment) => boolean) =>
    plan(withNotesFor(conversation, isLeftOut), exchange);
  return { ...first, steering: withoutRefused(first.steering, images, planWithout, exchange) };
}
