/** Finds out what kind of server the upstream is, and which models it has. */

import { badSetup } from "../shared/errors.js";
import { isObject, type JsonObject } from "../shared/json.js";
import type { ServerKind } from "./options.js";
import { llamaCpp } from "./servers/llama-cpp.js";
import { ollama } from "./servers/ollama.js";
import type { Server } from "./servers/server.js";
import { sglang } from "./servers/sglang.js";
import { vllm } from "./servers/vllm.js";
import type { Upstream } from "./upstream.js";

/** An entry of `/v1/models`. */
export type ListedModel = JsonObject & { id: string };

export interface Catalogue {
  /** Absent for a chat upstream. */
  server: Server | undefined;
  /** Empty if the upstream does not list them. */
  models: ListedModel[];
}

/** vLLM is last, because `/version` is the least telling sign. */
const SERVERS = [llamaCpp, ollama, sglang, vllm];

export async function findCatalogue(upstream: Upstream, kind: ServerKind | undefined): Promise<Catalogue> {
  const listed = (await upstream.ask("/v1/models"))?.data;
  const models = (Array.isArray(listed) ? listed : []).filter(
    (model): model is ListedModel => isObject(model) && typeof model.id === "string",
  );
  if (kind) return { server: serverOf(kind), models };
  const server = SERVERS.find(({ owner }) => owner === models[0]?.owned_by) ?? (await findBySigns(upstream));
  if (server) return { server, models };
  throw badSetup(
    "The upstream does not answer as vLLM, SGLang, llama.cpp or Ollama does. Check its URL, or name its kind in " +
      'server (--server): "vllm", "sglang", "llama.cpp", "ollama", or "chat" for any Chat Completions API.',
  );
}

export const serverOf = (kind: ServerKind): Server | undefined => SERVERS.find(({ name }) => name === kind);

async function findBySigns(upstream: Upstream): Promise<Server | undefined> {
  for (const server of SERVERS)
    for (const [path, field] of Object.entries(server.signs))
      if ((await upstream.ask(path))?.[field] !== undefined) return server;
  return undefined;
}

/**
 * The upstream's name for the model that a client asks for. Agents ask for names of their own, such as a small model
 * for titles, so any name stands for the model of a server that has only one. An adapter's `parent` is that model.
 */
export function chooseModel({ server, models }: Catalogue, asked: string | undefined): string | undefined {
  if (asked !== undefined && (!server || models.some(({ id }) => id === asked))) return asked;
  const bases = models.filter((model) => !model.parent);
  const distinct = new Set(bases.map((model) => model.root ?? model.id));
  return distinct.size === 1 ? bases[0]?.id : asked;
}
