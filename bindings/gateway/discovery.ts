/**
 * What the gateway has learnt about its upstream. This is only a cache: any process learns the same by asking, and
 * asks again each minute, so a server that restarts with another model is followed.
 */
import type { Format } from "../format/types.js";
import { createTemplate } from "../prompt/template/template.js";
import type { Template } from "../prompt/template/types.js";
import { UpstreamError } from "../reply/upstream/records.js";
import { describe, Refusal } from "../shared/errors.js";
import { type Catalogue, chooseModel, findCatalogue, serverOf } from "./catalogue.js";
import { buildModel, cluesOf, formatOf, type Model } from "./model.js";
import type { Settings } from "./options.js";
import { engine } from "./servers/engine.js";
import type { Upstream } from "./upstream.js";

const LIFETIME = 60_000;
/** Clients choose the names, so their number needs a bound. */
const MOST_REMEMBERED = 64;

/**
 * Shares one load among concurrent requests, and keeps its result for `lifetime` ms. A failure is not kept. A server
 * that is too busy to answer again is taken to be unchanged.
 */
class Cache<T> {
  readonly #entries = new Map<string, { value: Promise<T>; expires: number }>();

  constructor(private readonly lifetime: number) {}

  get(key: string, load: () => Promise<T>): Promise<T> {
    const known = this.#entries.get(key);
    if (known && known.expires > Date.now()) return known.value;
    if (this.#entries.size >= MOST_REMEMBERED) this.#entries.clear();
    const value = load().catch((error) =>
      known && error instanceof UpstreamError ? known.value : Promise.reject(error),
    );
    this.#entries.set(key, { value, expires: Date.now() + this.lifetime });
    value.catch(() => this.#entries.delete(key));
    return value;
  }
}

export class Discovery {
  readonly #upstream: Upstream;
  readonly #settings: Settings;
  readonly #catalogue = new Cache<Catalogue>(LIFETIME);
  readonly #byName = new Cache<Model>(LIFETIME);
  /** Probing a template is slow, so it is done again only when the server's answers change. */
  readonly #byClues = new Cache<Model>(Number.POSITIVE_INFINITY);
  #chatTemplate: Template | undefined;

  constructor(upstream: Upstream, settings: Settings) {
    this.#upstream = upstream;
    this.#settings = settings;
  }

  async catalogue(): Promise<Catalogue> {
    const { generate, model = "local" } = this.#settings;
    if (generate) return { server: engine, models: [{ id: model }] };
    return this.#catalogue.get("", () => findCatalogue(this.#upstream, this.#settings.server));
  }

  /** The model that serves a request for `asked`, on a server that completes raw prompts. */
  async model(asked: string | undefined): Promise<Model> {
    const { server: kind, chatTemplate, model: fixed } = this.#settings;
    try {
      const catalogue = await this.catalogue();
      return await this.#model(catalogue, fixed ?? chooseModel(catalogue, asked));
    } catch (error) {
      // With these two given, answers are a help and no need: a proxy may let only completions through.
      const server = kind && serverOf(kind);
      if (!(error instanceof UpstreamError && server && chatTemplate !== undefined)) throw error;
      const clues = cluesOf(fixed ?? asked, undefined, {});
      return this.#byClues.get(JSON.stringify(clues), () => buildModel(clues, server, this.#upstream, this.#settings));
    }
  }

  /** The format that a chat upstream's model leaks. */
  chatFormat(name: string | undefined): Format {
    const { chatTemplate } = this.#settings;
    if (chatTemplate !== undefined) this.#chatTemplate ??= createTemplate(chatTemplate);
    return formatOf([name], this.#chatTemplate, this.#settings);
  }

  #model({ server, models }: Catalogue, name: string | undefined): Promise<Model> {
    if (!server) throw new Error("A chat upstream has no raw model.");
    return this.#byName.get(`${server.name} ${name}`, async () => {
      const listed = models.find(({ id }) => id === name);
      const clues = cluesOf(name, listed, await server.describe(this.#upstream, name));
      // Ollama takes more spellings of a name than it lists, so a name is wrong only if it also has no template.
      if (models.length > 1 && !listed && (clues.template ?? this.#settings.chatTemplate) === undefined)
        throw new Refusal(404, `The upstream has no model ${describe(name)}. /v1/models lists those that it has.`);
      const key = JSON.stringify([server.name, clues]);
      return this.#byClues.get(key, () => buildModel(clues, server, this.#upstream, this.#settings));
    });
  }
}
