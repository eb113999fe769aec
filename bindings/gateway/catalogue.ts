/** Finds out what kind of server the upstream is, and which models it has. */
import { badSetup, describe, Refusal } from "../shared/errors.js";
import { isObject, listOr } from "../shared/json.js";
import type { ServerKind } from "./options.js";
import { llamaCpp } from "./servers/llama-cpp.js";
import { ollama } from "./servers/ollama.js";
import type { Connection, ListedModel, Server, Subject } from "./servers/server.js";
import { sglang } from "./servers/sglang.js";
import { vllm } from "./servers/vllm.js";

export interface Catalogue {
  /** Absent for a chat upstream. */
  server: Server | undefined;
  /** Empty if the upstream does not list them. */
  models: ListedModel[];
}

/** vLLM is last, because `/version` is the least telling sign. */
const SERVERS = [llamaCpp, ollama, sglang, vllm];

export async function findCatalogue(upstream: Connection, kind: ServerKind | undefined): Promise<Catalogue> {
  const listed = listOr((await upstream.ask("/v1/models"))?.data).filter(
    (model): model is ListedModel => isObject(model) && typeof model.id === "string",
  );
  // An adapter's entry gives no context length, and has its base's.
  const models = listed.map((model) => ({
    ...model,
    max_model_len: model.max_model_len ?? listed.find(({ id }) => id === model.parent)?.max_model_len,
  }));
  if (kind) return { server: serverOf(kind), models };
  const server = SERVERS.find(({ owner }) => owner === listed[0]?.owned_by) ?? (await findBySigns(upstream));
  if (server) return { server, models };
  throw badSetup(
    "The upstream does not answer as vLLM, SGLang, llama.cpp or Ollama does. Check its URL, or name its kind in " +
      'server (--server): "vllm", "sglang", "llama.cpp", "ollama", or "chat" for any Chat Completions API.',
  );
}

export const serverOf = (kind: ServerKind): Server | undefined => SERVERS.find(({ name }) => name === kind);

async function findBySigns(upstream: Connection): Promise<Server | undefined> {
  for (const server of SERVERS)
    for (const [path, field] of Object.entries(server.signs))
      if ((await upstream.ask(path))?.[field] !== undefined) return server;
  return undefined;
}

/** The one model that a server has, under however many names and with however many adapters. */
export function onlyModel({ models }: Catalogue): ListedModel | undefined {
  const bases = models.filter((model) => !model.parent);
  return new Set(bases.map((model) => model.root ?? model.id)).size === 1 ? bases[0] : undefined;
}

export const findModel = ({ server, models }: Catalogue, name: string): ListedModel | undefined =>
  models.find(({ id }) => id === name) ?? models.find((model) => server?.answersTo?.(model, name));

/**
 * The model that a client means. Agents ask for names of their own, such as a small model for titles, so any name
 * stands for the model of a server that has only one.
 */
export function chooseModel(catalogue: Catalogue, asked: string | undefined): Subject {
  const named = asked === undefined ? undefined : findModel(catalogue, asked);
  // The base model must not answer for an adapter that is not there.
  const isAdapter = catalogue.server === sglang && catalogue.models.some(({ id }) => asked?.startsWith(`${id}:`));
  const listed = named ?? (isAdapter ? undefined : onlyModel(catalogue));
  if (listed || catalogue.models.length === 0) return { name: listed?.id ?? asked, listed };
  throw noSuchModel(catalogue, asked);
}

const MOST_NAMED = 20;

function noSuchModel({ models }: Catalogue, asked: string | undefined): Refusal {
  const names = models.slice(0, MOST_NAMED).map(({ id }) => id);
  const has = `It has ${names.join(", ")}${models.length > MOST_NAMED ? " and more" : ""}.`;
  const problem =
    asked === undefined
      ? "The request names no model, and the upstream has several"
      : `The upstream has no model ${describe(asked)}`;
  return new Refusal(404, `${problem}. ${has}`, { code: "model_not_found" });
}
