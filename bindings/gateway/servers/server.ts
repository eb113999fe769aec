/** What the gateway must know of a kind of server that completes a raw prompt. Each kind has one adapter. */
import type { GrammarOptions } from "../../prompt/grammar/request.js";
import type { Sampling } from "../../protocols/conversation.js";
import type { Upstream } from "../upstream.js";

/** What a server can say about one of its models. */
export interface ModelFacts {
  /** Jinja source, or a `tokenizer_config.json`. */
  template?: string | object | undefined;
  bosToken?: string | undefined;
  eosToken?: string | undefined;
}

export interface Completion {
  model: string | undefined;
  prompt: string;
  /** Base64, one for each of the server's marks in the prompt. */
  images?: readonly string[] | undefined;
  /** The prompt lacks its BOS token, so the server should add it. */
  needsBos: boolean;
  maxTokens: number | undefined;
  sampling: Sampling;
  /** The markup that the server must not strip from its output. */
  specialTokens: readonly string[];
  /** GBNF, whose rule `root` is what may follow the prompt. */
  grammar?: string | undefined;
  /** The schema of a reply that is all JSON, for a server that takes no grammar. */
  jsonSchema?: object | undefined;
}

export interface Server {
  readonly name: string;
  /** What `/v1/models` gives as `owned_by`. */
  readonly owner: string;
  /** Routes that only this kind of server answers, each with a field of its answer. */
  readonly signs: Readonly<Record<string, string>>;
  /** Why it may have given no template. */
  readonly noTemplate: string;
  /** No field stops it from adding a BOS token. */
  readonly alwaysAddsBos: boolean;
  /** It needs a token limit, and refuses one that does not fit in the context beside the prompt. */
  readonly needsFittingLimit: boolean;
  /**
   * "whole": a grammar costs nothing to compile, and holds from the first token. "late": only small ones are quick,
   * and a server that parses reasoning starts them after it. "json": it takes only a `jsonSchema`.
   */
  readonly grammars: "whole" | "late" | "json";
  /** Sampling settings that it lacks. */
  readonly lacks?: readonly (keyof Sampling)[];
  /** A fault of the server's that can lose calls, as a warning for the operator. */
  readonly caveat?: string;

  describe(upstream: Upstream, model: string | undefined): Promise<ModelFacts>;
  /** The ids of a text's tokens, with a BOS token if `addBos` is set and the model has one. */
  tokenize?(upstream: Upstream, text: string, addBos: boolean, model: string | undefined): Promise<unknown>;
  /** The fields that make it write only what `request` allows. Absent: it takes no grammar. */
  constrain?(request: GrammarOptions): object;
  /** With no grammar: the fields that make its whole output JSON of this schema. */
  constrainToJson?(schema: object): object;
  complete(completion: Completion): { path: string; body: object };
}

export const stringOr = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;
