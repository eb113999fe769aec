/** The types that join the gateway's steps: what a route is given, and what it makes of a request. */

import type { ParserOptions } from "../parser/options.js";
import type { ReplyOptions } from "../reply/options.js";
import type { WriterOptions } from "../reply/start.js";
import type { CallCheck } from "./call-check.js";
import type { Discovery } from "./discovery.js";
import type { Metrics } from "./metrics.js";
import type { Settings } from "./options.js";
import type { Report } from "./report.js";
import type { Upstream, UpstreamRequest } from "./upstream.js";

/** What lasts as long as the gateway. */
export interface Services {
  settings: Settings;
  upstream: Upstream;
  discovery: Discovery;
  metrics: Metrics;
}

/** One request that is being answered. */
export interface Exchange extends Services {
  request: Request;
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
}

/** A reply that is ready to be generated. Its tokens go through `respond`, or in Node through `relay`. */
export interface Generation {
  request: UpstreamRequest;
  options: WriterOptions;
}
