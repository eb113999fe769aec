/** What the gateway must know of a kind of server that completes a raw prompt. Each kind has one adapter. */
import type { Sampling } from "../../protocols/conversation.js";
import type { JsonObject } from "../../shared/json.js";

/** How an adapter reaches its server. */
export interface Connection {
  /** Asks for a JSON object, with a POST if there is a body. A route that is missing or refuses gives `undefined`. */
  ask(path: string, body?: object): Promise<JsonObject | undefined>;
  /** The same for a route that may first load a model. It waits for that, and throws a refusal as an `UpstreamError`. */
  call(path: string, body?: object): Promise<JsonObject>;
}

/** An entry of `/v1/models`. */
export type ListedModel = JsonObject & { id: string };

/** The model that a server is asked about. */
export interface Subject {
  name: string | undefined;
  listed?: ListedModel | undefined;
  /** The option `context`. */
  context?: number | undefined;
  /** The context that the model had when it was last asked about. */
  lastContext?: number | undefined;
}

/** What a server says about one of its models. It is plain data, so that a change in it can be seen. */
export interface ModelFacts {
  /** The name that selects the model in a request. */
  name: string | undefined;
  /** Jinja source, or a `tokenizer_config.json`. */
  template?: string | object | undefined;
  /** Set if the server is known to have no way to write a prompt: a sentence that says so. */
  noTemplate?: string | undefined;
  bosToken?: string | undefined;
  eosToken?: string | undefined;
  /** In tokens. */
  contextLength?: number | undefined;
  /** Set if the server would cut a prompt that is too long, and say nothing: what its operator can do about that. */
  cutsPrompts?: string | undefined;
  /** Further names of the model, such as its id on a hub. */
  otherNames?: readonly (string | undefined)[] | undefined;
  /** The server's own parser for the model's calls, under a name that may be a format's. */
  parser?: string | undefined;
  /** For a model that can see: what stands for an image in a prompt. `#` is the image's index. */
  imageMarker?: string | undefined;
  /** An image that it cannot decode would stop the server's other replies too, so it gets only PNG and JPEG. */
  usualImagesOnly?: boolean | undefined;
  /** The model's sampling, where the server does not apply it by itself. */
  sampling?: Sampling | undefined;
  /** The server's own prompt for `QUESTION`, which shows the defaults that it was started with. */
  ownPrompt?: string | undefined;
  /** Whatever else the adapter needs later, or that changes when the model's prompts do. */
  details?: JsonObject | undefined;
}

export const QUESTION = { role: "user", content: "Kindly assist" } as const;

/** What a model's vocabulary says, from a server that gives it and has no route to its tokenizer. */
export interface Vocabulary {
  bosToken: string | undefined;
  eosToken: string | undefined;
  addsBos: boolean;
  /** The tokens that no ordinary text has. */
  control: string[];
  /** Those, and the other strings that are always one token. */
  added: string[];
  /** The server leaves control tokens out of its output, and no field keeps them. */
  stripsControl: boolean;
}

/** A conversation as a chat template is given it. */
export interface ChatRequest {
  messages: ChatMessage[];
  tools?: { type: "function"; function: JsonObject & { name: string } }[] | undefined;
  /** The template's other variables. */
  variables: JsonObject;
}

export interface ChatMessage {
  role: string;
  content: string | null;
  /** Base64. */
  images?: string[];
  reasoning_content?: string;
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: JsonObject } }[];
  tool_call_id?: string;
  name?: string;
}

/** A prompt that a server wrote, with its tokens if the server gave them. */
export interface ServerPrompt {
  text: string;
  ids?: readonly number[] | undefined;
}

/** Has the server write the prompt for the turn after a conversation. It throws the server's refusal. */
export type Render = (request: ChatRequest) => Promise<ServerPrompt>;

export interface Completion {
  model: string | undefined;
  prompt: string;
  /** The whole prompt as tokens, to be sent in its place. */
  ids?: readonly number[] | undefined;
  /** Base64, one for each of the server's marks in the prompt. */
  images?: readonly string[] | undefined;
  /** The prompt lacks its BOS token, so the server should add it. */
  needsBos: boolean;
  contextLength?: number | undefined;
  maxTokens: number | undefined;
  sampling: Sampling;
  /** The markup that the server must not strip from its output. */
  specialTokens: readonly string[];
  /** GBNF, whose rule `root` is what may follow the prompt. */
  grammar?: string | undefined;
  /** The schema of a reply that is all JSON, for a server that takes no grammar. */
  jsonSchema?: object | undefined;
}

export type ReplySettings = Pick<Completion, "model" | "contextLength" | "maxTokens" | "sampling" | "jsonSchema">;

export interface Server {
  readonly name: string;
  /** What `/v1/models` gives as `owned_by`. */
  readonly owner: string;
  /** Routes that only this kind of server answers, each with a field of its answer. */
  readonly signs: Readonly<Record<string, string>>;
  /** No field stops it from adding a BOS token to a prompt of text. */
  readonly alwaysAddsBos: boolean;
  /** Set if it needs a token limit that fits beside the prompt: how many tokens of the context to leave spare. */
  readonly spareTokens?: number;
  /**
   * "whole": a grammar costs nothing to compile, and holds from the first token. "late": only small ones are quick,
   * and a server that parses reasoning starts them after it. "json": it takes only a `jsonSchema`.
   */
  readonly grammars: "whole" | "late" | "json";
  /** Sampling settings that it lacks. */
  readonly lacks?: readonly (keyof Sampling)[];
  /** A warning for the operator, if no default sampling is known for a model. */
  readonly withoutSampling?: string;

  /** The name that selects a model, where that is not its id. */
  nameOf?(model: ListedModel): string;
  /** Whether a name that is not the model's id still means it. */
  answersTo?(model: ListedModel, name: string): boolean;
  describe(server: Connection, subject: Subject): Promise<ModelFacts>;
  /** For a server that loads a model when it is used: what can be learnt without loading it. */
  glance?(server: Connection, subject: Subject): Promise<ModelFacts>;
  vocabulary?(server: Connection, model: ModelFacts): Promise<Vocabulary | undefined>;
  /** The ids of a text's tokens, with a BOS token if `addBos` is set and the model has one. */
  tokenize?(server: Connection, text: string, addBos: boolean, model: string | undefined): Promise<unknown>;
  /** For a server that can write a prompt without running it. */
  renderer?(server: Connection, model: ModelFacts): Render | Promise<Render>;
  complete(completion: Completion): { path: string; body: object };
  /** For a server that strips control tokens from raw output: a request to the route on which it parses them itself. */
  chat?(request: ChatRequest, settings: ReplySettings, details: ModelFacts["details"]): { path: string; body: object };
}

export const stringOr = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;

export const countOr = (value: unknown): number | undefined =>
  typeof value === "number" && value > 0 ? value : undefined;
