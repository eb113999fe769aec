/** The types that join the gateway's steps: what a route is given, and what it makes of a request. */

import type { ParserOptions } from "../parser/options.js";
import type { ReplyOptions } from "../reply/options.js";
import type { WriterOptions } from "../reply/start.js";
import type { CallCheck } from "./call-check.js";
import type { Discovery } from "./discovery.js";
import type { Metrics } from "./metrics.js";
import type { Settings } from "./options.js";
import type { Report } from "./report.js";
import type { PromptStore } from "./retry/prompt-store.js";
import type { Upstream, UpstreamRequest } from "./upstream.js";

/** What lasts as long as the gateway. */
export interface Services {
  settings: Settings;
  upstream: Upstream;
  discovery: Discovery;
  metrics: Metrics;
  /** Takes the prompts that are kept for retries, once there are too many to hold as they are. */
  storeOverflow: PromptStore;
}

export interface BodyReader {
  read(): Promise<{ done: true } | { done?: false; value: Uint8Array }>;
  /** Ends a read that is in progress too. */
  cancel(): Promise<void>;
}

/** What the gateway reads of a web `Request`. */
export interface ClientRequest extends Pick<Request, "method" | "url" | "signal"> {
  /** Names are given in lower case. */
  headers: Pick<Headers, "get" | "has">;
  body: { getReader(): BodyReader } | null;
}

/** One request that is being answered. */
export interface Exchange extends Services {
  request: ClientRequest;
  report: Report;
}

/** How to get a reply to a conversation, whichever protocol it goes back in. */
export interface Plan {
  /** The upstream's name for the model. */
  model: string | undefined;
  request: UpstreamRequest;
  parsing: ParserOptions;
  checkCall?: CallCheck | undefined;
  steering?: ReplyOptions["steering"];
  unescape?: ReplyOptions["unescape"];
  /** The request has images, which the upstream may refuse. */
  hasImages: boolean;
}

/** A reply that is ready to be generated. Its tokens go through `respond`, or in Node through `relay`. */
export interface Generation {
  request: UpstreamRequest;
  options: WriterOptions;
}
