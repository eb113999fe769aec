/** Asks at the start what the first request would, so that a wrong set-up fails then, and says what was found. */
import type { Summary } from "../../gateway/discovery.js";
import type { Services } from "../../gateway/exchange.js";
import { UpstreamError } from "../../reply/upstream/records.js";
import { Refusal } from "../../shared/errors.js";
import { usageError } from "../errors.js";
import { report } from "../terminal.js";

export type ServedModel = Summary;

export interface Found {
  /** What is served, in a few words. */
  summary: string;
  /** A line for each model. */
  details: string[];
  /** Those that can be served: only the chosen one under `--model`. Empty if the upstream has yet to answer. */
  models: ServedModel[];
}

export async function describeUpstream({ discovery, settings }: Services): Promise<Found> {
  const unknown = (summary: string) => ({ summary, details: [], models: [] });
  if (settings.server === "chat") return unknown("a chat upstream");
  try {
    const { server, models: listed } = await discovery.catalogue();
    // Ollama and llama.cpp's router may be given their models later.
    if (listed.length === 0 && server?.name === "ollama" && settings.model === undefined)
      return unknown("no models yet from ollama");
    const all = await discovery.survey();
    const models = all.filter(({ problem }) => problem === undefined);
    const details = all.map((model) => `${nameOf(model)}: ${model.problem ?? factsOf(model, server?.name)}`);
    const [first] = models;
    if (!first) throw usageError(`no model can be served. ${details.join(" ")}`);
    const served =
      all.length > 1
        ? `${models.length} model${models.length > 1 ? "s" : ""}`
        : `${nameOf(first)} (${formatOf(first)})`;
    return { summary: `${served} from ${server?.name}`, details, models };
  } catch (error) {
    if (error instanceof Refusal) throw usageError(error.message);
    if (!(error instanceof UpstreamError)) throw error;
    const fault = `${settings.upstream?.origin}: ${error.message}`;
    if (error.status < 500) throw usageError(fault);
    // The server may still be starting.
    report(`${fault} It will be asked again at each request.`);
    return unknown("an upstream that has yet to answer");
  }
}

const nameOf = ({ name }: Summary) => name.replace(/\p{Cc}/gu, "") || "the model";

function formatOf({ format, origin }: Summary): string {
  if (origin) return `format ${format ?? "from its template"}`;
  return format ? `format ${format}, to be checked at first use` : "format to be found at first use";
}

function factsOf(model: Summary, server: string | undefined): string {
  const { contextLength, origin, seesImages } = model;
  const origins = { given: "the given template", server: `${server}'s template`, rendered: `prompts by ${server}` };
  const context = contextLength ? `context ${contextLength} tokens` : "context not known";
  return [formatOf(model), context, origin && origins[origin], seesImages && "sees images"].filter(Boolean).join(", ");
}
