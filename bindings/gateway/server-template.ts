/**
 * A template that stays on its server. The server stands in for the Jinja, so the conversation is probed, rewritten,
 * escaped and checked for losses as it is with any other template.
 *
 * All that work is synchronous, and the server is not. So the work runs until it needs a prompt that it lacks, the
 * server is asked, and the work starts again with that answer remembered.
 */
import type { Jinja, Variables } from "../prompt/template/jinja/index.js";
import { around, markersIn } from "../prompt/template/markers.js";
import { templateOf } from "../prompt/template/template.js";
import type { Template, TemplateOptions } from "../prompt/template/types.js";
import { UpstreamError } from "../reply/upstream/records.js";
import { isObject } from "../shared/json.js";
import { type ChatMessage, type ChatRequest, QUESTION, type Render, type ServerPrompt } from "./servers/server.js";

/** The variable that says which request a run belongs to. A run without it is a probe. */
const SESSION = "toolsift_session";

/** No known template needs a fifth as many to be probed. */
const MOST_QUESTIONS = 500;

/** Parses a request with U+FFFD for each half of a surrogate pair, which servers refuse. */
export const wellFormed = (json: string): ChatRequest =>
  JSON.parse(
    json,
    json.includes("\\ud") ? (_, value) => (typeof value === "string" ? value.toWellFormed() : value) : undefined,
  );

/** The answers that one piece of work has had, and the next that it needs. */
class Session {
  readonly answers = new Map<string, ServerPrompt | Error>();
  #wanted: string | undefined;

  read(request: ChatRequest): string {
    const key = JSON.stringify(request);
    const answer = this.answers.get(key);
    if (answer && !(answer instanceof Error)) return answer.text;
    if (!answer) this.#wanted ??= key;
    throw answer ?? new Error("The server has yet to answer.");
  }

  /** `isRefusal` tells an error that the work should see, as a template's own, from one that ends it. */
  async run<T>(work: () => T | Promise<T>, render: Render, isRefusal: (error: UpstreamError) => boolean): Promise<T> {
    for (const most = this.answers.size + MOST_QUESTIONS; this.answers.size < most; ) {
      try {
        const result = await work();
        if (this.#wanted === undefined) return result;
      } catch (error) {
        if (this.#wanted === undefined) throw error;
      }
      const key = this.#wanted;
      this.#wanted = undefined;
      const refusal = (error: unknown) =>
        error instanceof UpstreamError && isRefusal(error) ? error : Promise.reject(error);
      this.answers.set(key, await render(wellFormed(key)).catch(refusal));
    }
    throw new Error("The server was asked for too many prompts.");
  }
}

const CALL = { id: "idZq4Lw7a", type: "function", function: { name: "look_up", arguments: { query: "x" } } } as const;
const REPLY = { role: "assistant", content: "Very well then." };

/** Its prompt stands in for the template's source, in which markers are looked for. */
const SAMPLE: ChatRequest = {
  messages: [
    QUESTION,
    { role: "assistant", content: "", reasoning_content: "Quite a puzzle.", tool_calls: [CALL] },
    { role: "tool", content: "x", tool_call_id: CALL.id, name: CALL.function.name },
  ],
  tools: [
    {
      type: "function",
      function: {
        name: CALL.function.name,
        description: "A tool.",
        parameters: { type: "object", properties: { query: { type: "string", description: "A value." } } },
      },
    },
  ],
  variables: {},
};

/** Servers that raise an exception in a template answer 400 or 500, by version. */
const refusesProbe = ({ status }: UpstreamError) => status <= 500;
const refusesRequest = ({ status, upstreamCode, message }: UpstreamError) =>
  upstreamCode === undefined && ([400, 422].includes(status) || (status === 500 && /template/i.test(message)));

export class ServerTemplate {
  readonly #render: Render;
  readonly #probes = new Session();
  readonly #sessions = new Map<unknown, Session>();
  #count = 0;

  constructor(render: Render) {
    this.#render = render;
  }

  /** The server's prompt for a plain question. It throws if the server writes none. */
  async sample(): Promise<ServerPrompt> {
    const request = { messages: [QUESTION], variables: {} };
    const answer = await this.#render(request);
    this.#probes.answers.set(JSON.stringify(request), answer);
    return answer;
  }

  /** Probes the server, and gives a template that renders only within `use`. */
  create(options: TemplateOptions): Promise<Template> {
    return this.#probes.run(() => this.#probed(options), this.#render, refusesProbe);
  }

  /** Runs `work`, which must pass its variables on to the template. Also gives the prompts that the server wrote. */
  async use<T>(work: (variables: Variables) => T | Promise<T>): Promise<[T, ServerPrompt[]]> {
    const [id, session] = [this.#count++, new Session()];
    this.#sessions.set(id, session);
    try {
      const result = await session.run(() => work({ [SESSION]: id }), this.#render, refusesRequest);
      return [result, [...session.answers.values()].flatMap((answer) => (answer instanceof Error ? [] : [answer]))];
    } finally {
      this.#sessions.delete(id);
    }
  }

  #probed(options: TemplateOptions): Template {
    const attempt = (request: ChatRequest) => {
      try {
        return this.#probes.read(request);
      } catch {
        return "";
      }
    };
    const chat = attempt({ messages: [QUESTION, REPLY, QUESTION], variables: {} });
    const [endOfTurn = ""] = markersIn(around(around(chat, REPLY.content)[1], QUESTION.content)[0]);
    const [low, high] = ["low", "high"].map((reasoning_effort) =>
      attempt({ messages: [QUESTION], variables: { reasoning_effort } }),
    );
    const source = attempt(SAMPLE) + chat;
    const program: Jinja = {
      // Switches are tried before they are used, but an effort is taken on trust.
      names: new Set(["enable_thinking", "thinking", ...(low === high ? [] : ["reasoning_effort"])]),
      literals: [source],
      run: ({ [SESSION]: id, ...variables }) => write(variables, this.#sessions.get(id) ?? this.#probes, endOfTurn),
    };
    const template = templateOf(program, source, options);
    // A template probes when it is first asked, which has to be now.
    void [template.controlTokens, template.format];
    return template;
  }
}

const FOLLOWER = "Zq4Lw7end";

/** Runs the server's template. No server writes a finished last turn, so that is cut from a longer conversation. */
function write(all: Variables, session: Session, endOfTurn: string): string {
  const { messages, tools, add_generation_prompt: asks, ...rest } = all;
  const variables = Object.fromEntries(
    Object.entries(rest).filter(([name, value]) => !name.endsWith("_token") && value !== undefined && value !== null),
  );
  const request = { messages, tools: tools ?? undefined, variables } as ChatRequest;
  if (!isChatShaped(request)) throw new Error("The server takes only Chat Completions' shapes.");
  const last = request.messages.at(-1);
  if (last?.role !== "assistant") return session.read(request);

  const content = asks ? "" : FOLLOWER;
  const calls = last.tool_calls ?? [];
  const results = calls.map(({ id, function: { name } }) => ({ role: "tool", content, tool_call_id: id, name }));
  const followers: ChatMessage[] = results.length > 0 ? results : [{ role: "user", content }];
  const longer = session.read({ ...request, messages: [...request.messages, ...followers] });
  if (asks) return longer;
  const [before] = around(longer, FOLLOWER);
  const said = before.lastIndexOf(calls.at(-1)?.function.name ?? (last.content || last.reasoning_content || ""));
  const end = endOfTurn && said >= 0 ? before.indexOf(endOfTurn, said) : -1;
  if (end < 0) throw new Error("The server does not show where the turn ends.");
  return before.slice(0, end + endOfTurn.length);
}

/** A template is offered several shapes of message. The server converts from one, so the others are not sent. */
function isChatShaped({ messages, tools = [] }: ChatRequest): boolean {
  const fits = (message: ChatMessage) =>
    !Array.isArray(message.content) &&
    !["reasoning", "thinking", "thought", "tool_plan"].some((field) => field in message) &&
    (message.tool_calls ?? []).every((call) => isObject(call.function?.arguments));
  return messages.every(fits) && tools.every((tool) => isObject(tool.function));
}
