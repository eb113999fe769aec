/** Makes what lasts as long as a gateway. */
import { UpstreamError } from "../reply/upstream/records.js";
import { Discovery } from "./discovery.js";
import type { Services } from "./exchange.js";
import { Metrics } from "./metrics.js";
import { type GatewayOptions, settingsOf } from "./options.js";
import { storeCompressed } from "./retry/prompt-store.js";
import { Upstream } from "./upstream.js";

export function createServices(options: GatewayOptions, storeOverflow = storeCompressed): Services {
  const given = settingsOf(options);
  const upstream = new Upstream(given);
  const discovery = new Discovery(upstream, given);
  function onError(error: unknown): void {
    // A server that is down, or has lost the model, may be restarting with another.
    if (!(error instanceof UpstreamError) || error.status >= 500 || error.status === 404) discovery.forget();
    given.onError?.(error);
  }
  return { settings: { ...given, onError }, upstream, discovery, metrics: new Metrics(), storeOverflow };
}
