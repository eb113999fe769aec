/**
 * Counts in Prometheus's text format. Every label's values come from a fixed list in the code, never from a request or
 * a model, so the number of series is bounded and no value needs escaping.
 */
const METRICS = {
  requests_total: "Requests, by route and HTTP status.",
  replies_total: "Generated replies, by route and by how they ended.",
  tool_calls_total: "Tool calls, by status and by whether they were repaired.",
  repairs_total: "Repairs made to tool calls, by name.",
  problems_total: "Malformed tool calls, by problem.",
  retries_total: "Further requests that corrected a reply, by cause and outcome.",
  tokens_total: "Tokens as the upstream counted them: input, cached (a part of input) and output.",
  reply_seconds_total: "Time spent on generated replies.",
  open_replies: "Replies that are being generated now.",
};

type Name = keyof typeof METRICS;

export class Metrics {
  readonly #series = new Map<string, Map<string, number>>([["open_replies", new Map([["", 0]])]]);

  add(name: Name, labels: Readonly<Record<string, string | number | boolean>> = {}, amount = 1): void {
    const pairs = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
    const key = pairs.length > 0 ? `{${pairs.join(",")}}` : "";
    const series = this.#series.get(name) ?? new Map<string, number>();
    this.#series.set(name, series.set(key, (series.get(key) ?? 0) + amount));
  }

  get openReplies(): number {
    return this.#series.get("open_replies")?.get("") ?? 0;
  }

  response(): Response {
    const lines = Object.entries(METRICS).flatMap(([name, help]) => [
      `# HELP toolsift_${name} ${help}`,
      `# TYPE toolsift_${name} ${name.endsWith("_total") ? "counter" : "gauge"}`,
      ...Array.from(this.#series.get(name) ?? [], ([labels, value]) => `toolsift_${name}${labels} ${value}`),
    ]);
    return new Response(`${lines.join("\n")}\n`, { headers: { "content-type": "text/plain; version=0.0.4" } });
  }
}
