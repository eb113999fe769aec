/**
 * What the gateway has learnt about its upstream. This is only a cache: any process learns the same by asking, and
 * asks again each minute, so a server that restarts with another model is followed.
 */
import type { Format } from "../format/types.js";
import { createTemplate } from "../prompt/template/template.js";
import type { Template } from "../prompt/template/types.js";
import { UpstreamError } from "../reply/upstream/records.js";
import { Refusal } from "../shared/errors.js";
import { type Catalogue, chooseModel, findCatalogue, findModel, onlyModel, serverOf } from "./catalogue.js";
import { buildModel, type Model } from "./model.js";
import { guessFormat, knownFormat, unknownFormat } from "./model-format.js";
import { withoutTemplate } from "./model-template.js";
import type { Settings } from "./options.js";
import { engine } from "./servers/engine.js";
import { type Connection, countOr, type ModelFacts, type Server, type Subject, stringOr } from "./servers/server.js";
import { SETUP } from "./upstream-errors.js";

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

  clear(): void {
    this.#entries.clear();
  }
}

const isNotFound = (error: unknown) => error instanceof Refusal && error.status === 404;

/** What the gateway knows of a model, for its operator. */
export interface Summary {
  name: string;
  contextLength?: number | undefined;
  /** The format's name. It is a guess while `origin` is absent. */
  format?: string | undefined;
  /** Absent for a model that is not checked until it is used, since that loads it. */
  origin?: Model["origin"];
  seesImages?: boolean;
  /** Why it cannot be served. */
  problem?: string;
}

export class Discovery {
  readonly #upstream: Connection;
  readonly #settings: Settings;
  readonly #catalogue = new Cache<Catalogue>(LIFETIME);
  readonly #byName = new Cache<Model>(LIFETIME);
  /** Probing a template is slow, so it is done again only when the server's answers change. */
  readonly #byFacts = new Cache<Model>(Number.POSITIVE_INFINITY);
  readonly #contexts = new Map<string | undefined, number | undefined>();
  #chatTemplate: Template | undefined;

  constructor(upstream: Connection, settings: Settings) {
    this.#upstream = upstream;
    this.#settings = settings;
  }

  /** A server that has failed may come back with another model. */
  forget(): void {
    this.#catalogue.clear();
    this.#byName.clear();
  }

  async catalogue(): Promise<Catalogue> {
    const { generate, model = "local" } = this.#settings;
    if (generate) return { server: engine, models: [{ id: model }] };
    return this.#catalogue.get("", () => findCatalogue(this.#upstream, this.#settings.server));
  }

  /** The model that serves a request for `asked`, on a server that completes raw prompts. */
  async model(asked: string | undefined): Promise<Model> {
    return this.#listedModel(asked).catch((error) => {
      if (!isNotFound(error)) throw error;
      // The model may have been added since the list was read.
      this.#catalogue.clear();
      return this.#listedModel(asked);
    });
  }

  /** Checks each model that the gateway would serve, but loads no more than one. It throws the fault of an only model. */
  async survey(): Promise<Summary[]> {
    const catalogue = await this.catalogue();
    const { server, models } = catalogue;
    const summary = async (id: string | undefined): Promise<Summary> => {
      const { name, format, origin, contextLength, imageMarker } = await this.model(id);
      return {
        name: id ?? name ?? "",
        format: format.name,
        origin,
        contextLength,
        seesImages: imageMarker !== undefined,
      };
    };
    if (this.#settings.model !== undefined || models.length <= 1) return [await summary(undefined)];
    const glance = async (id: string): Promise<Summary> => {
      const facts = await server?.glance?.(this.#upstream, this.#subject(catalogue, id));
      if (!facts) return summary(id);
      this.#contexts.set(id, facts.contextLength);
      if (facts.noTemplate && this.#settings.chatTemplate === undefined) throw withoutTemplate(facts.noTemplate);
      const format = this.#settings.format?.name ?? guessFormat(facts, stringOr(facts.details?.template));
      return { name: id, format, contextLength: facts.contextLength, seesImages: facts.imageMarker !== undefined };
    };
    const summaries: Summary[] = [];
    for (const { id } of models)
      summaries.push(
        await glance(id).catch((error) =>
          error instanceof Refusal ? { name: id, problem: error.message } : Promise.reject(error),
        ),
      );
    return summaries;
  }

  /** The format that a chat upstream's model leaks. */
  chatFormat(name: string | undefined): Format {
    const { chatTemplate } = this.#settings;
    if (chatTemplate !== undefined) this.#chatTemplate ??= createTemplate(chatTemplate);
    const template = this.#chatTemplate;
    const format = this.#settings.format ?? knownFormat({ name }, template) ?? template?.format;
    if (!format) throw unknownFormat(name, template);
    return format;
  }

  #subject(catalogue: Catalogue, asked: string | undefined): Subject {
    const { model: fixed, context } = this.#settings;
    // Among several models, a name that is none of them is refused. Beside one, the operator's word is taken.
    if (fixed !== undefined && catalogue.models.length <= 1 && !findModel(catalogue, fixed))
      return { name: fixed, context };
    const chosen = chooseModel(catalogue, fixed ?? asked);
    return { ...chosen, context, lastContext: this.#contexts.get(chosen.name) };
  }

  /** With a template given, the server need not answer questions: a proxy may let only completions through. */
  async #listedModel(asked: string | undefined): Promise<Model> {
    const { server: kind, chatTemplate, model: fixed, context } = this.#settings;
    let failure: unknown;
    const catalogue = await this.catalogue().catch((error): Catalogue => {
      if (!(error instanceof UpstreamError && kind && chatTemplate !== undefined)) throw error;
      failure = error;
      return { server: serverOf(kind), models: [] };
    });
    const { server, models } = catalogue;
    if (!server) throw new Error("A chat upstream has no raw model.");
    const subject = this.#subject(catalogue, asked);
    const { name, listed } = subject;
    const isAmongSeveral = fixed === undefined && models.length > 1 && !onlyModel(catalogue);
    const build = (facts: ModelFacts) => {
      // `root` is the model's id on its hub, which `--served-model-name` hides.
      const base = models.find(({ id }) => id === listed?.parent) ?? listed;
      return this.#build(
        { ...facts, otherNames: [stringOr(base?.root), ...(facts.otherNames ?? [])] },
        server,
        isAmongSeveral,
      );
    };
    try {
      if (failure) throw failure;
      return await this.#byName.get(`${server.name} ${name}`, async () => {
        const facts = await server.describe(this.#upstream, subject);
        if (listed) this.#contexts.set(name, facts.contextLength);
        return build(facts);
      });
    } catch (error) {
      const isUnanswered = isNotFound(error)
        ? listed || models.length === 0
        : error instanceof UpstreamError && !isAmongSeveral;
      if (!isUnanswered || chatTemplate === undefined) throw error;
      const contextLength = countOr(listed?.max_model_len) ?? context;
      const facts = {
        name: (listed && server.nameOf?.(listed)) ?? name,
        contextLength,
        noTemplate: "The server gives none.",
      };
      // A server that is down, or refuses the key, might have said what the template lacks.
      const isCause = error instanceof UpstreamError && (error.status > 500 || error.upstreamCode === SETUP);
      return build(facts).catch((fault) => Promise.reject(isCause ? error : fault));
    }
  }

  #build(facts: ModelFacts, server: Server, isAmongSeveral: boolean): Promise<Model> {
    return this.#byFacts.get(JSON.stringify([server.name, facts, isAmongSeveral]), () =>
      buildModel(facts, { server, upstream: this.#upstream, settings: this.#settings, isAmongSeveral }),
    );
  }
}
