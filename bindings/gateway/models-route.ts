/** `/v1/models`: the upstream's models, in a shape that OpenAI's and Anthropic's clients both read. */
import { Refusal } from "../shared/errors.js";
import { findModel } from "./catalogue.js";
import type { Exchange } from "./exchange.js";
import type { ListedModel } from "./servers/server.js";

async function modelsOf({ discovery, settings }: Exchange) {
  const catalogue = await discovery.catalogue();
  const { model: fixed } = settings;
  return (fixed === undefined ? catalogue.models : [findModel(catalogue, fixed) ?? { id: fixed }]).map(describeModel);
}

/** Other fields stay behind, since they can hold paths on the upstream's machine. */
function describeModel({ id, created: given, owned_by, max_model_len, context_length }: ListedModel) {
  const createdAt = new Date(Number(given) * 1000).getTime() || 0;
  return {
    id,
    object: "model",
    created: createdAt / 1000,
    owned_by: owned_by ?? "toolsift",
    max_model_len,
    context_length,
    type: "model",
    display_name: id,
    created_at: new Date(createdAt).toISOString(),
  };
}

export async function listModels(exchange: Exchange): Promise<Response> {
  const data = await modelsOf(exchange);
  const [first_id = null, last_id = null] = [data[0]?.id, data.at(-1)?.id];
  return Response.json({ object: "list", data, has_more: false, first_id, last_id });
}

/** An id may hold a slash, which clients escape or do not. */
export async function showModel(exchange: Exchange): Promise<Response> {
  const asked = new URL(exchange.request.url).pathname.replace(/^.*?\/models\//, "");
  const plain = (id: string) => encodeURIComponent(id).replace(/%2F/g, "/").replace(/%3A/g, ":");
  const name = asked.replace(/%2F/gi, "/").replace(/%3A/gi, ":");
  const alias = findModel(await exchange.discovery.catalogue(), name)?.id;
  const model = (await modelsOf(exchange)).find(({ id }) => plain(id) === name || id === alias);
  if (!model) throw new Refusal(404, "The upstream has no such model.");
  return Response.json(model);
}
