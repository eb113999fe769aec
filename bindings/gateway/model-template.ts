/** Chooses who writes a model's prompts: the given template, the server's template, or the server itself. */
import type { Variables } from "../prompt/template/jinja/index.js";
import { createTemplate } from "../prompt/template/template.js";
import type { Template, TemplateOptions } from "../prompt/template/types.js";
import { UpstreamError } from "../reply/upstream/records.js";
import { badSetup, Refusal, ToolsiftError } from "../shared/errors.js";
import type { Warning } from "../shared/warnings.js";
import type { Settings } from "./options.js";
import { ServerTemplate } from "./server-template.js";
import type { Connection, ModelFacts, Server, ServerPrompt } from "./servers/server.js";
import { SETUP } from "./upstream-errors.js";

export interface Situation {
  server: Server;
  upstream: Connection;
  settings: Settings;
  /** The server has other models too, and nothing says which of them the given template is for. */
  isAmongSeveral: boolean;
}

export const withoutTemplate = (cause: string): Refusal =>
  badSetup(`${cause} Give the model's folder, tokenizer_config.json or Jinja file as chatTemplate (--chat-template).`);

export type Origin = "given" | "server" | "rendered";

interface Choice {
  origin: Origin;
  create(options: TemplateOptions): Template | Promise<Template>;
  serverTemplate?: ServerTemplate;
  /** The server's own prompt for a question, as text and as tokens. */
  ownPrompt?: ServerPrompt;
  warning?: Warning<string>;
}

/** A template on the wrong model spoils every reply, so among several models the given one is only a last resort. */
export async function chooseTemplate(facts: ModelFacts, situation: Situation): Promise<Choice> {
  const { chatTemplate } = situation.settings;
  if (chatTemplate === undefined) return ownTemplate(facts, situation);
  const given: Choice = { origin: "given", create: (options) => createTemplate(chatTemplate, options) };
  if (!situation.isAmongSeveral) return given;
  const advice = "Name the model that it is for as model (--model).";
  try {
    const message = `The server has several models, so this one keeps its own template, and not the given one. ${advice}`;
    return { ...(await ownTemplate(facts, situation)), warning: { code: "template-not-used", message } };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = `The server gives no template for this model, so it gets the given one, which may be another's. ${advice}`;
    return { ...given, warning: { code: "template-shared", message } };
  }
}

async function ownTemplate(facts: ModelFacts, { server, upstream }: Situation): Promise<Choice> {
  if (facts.noTemplate) throw withoutTemplate(facts.noTemplate);
  const source = facts.template;
  let problem = `${server.name} gives none.`;
  try {
    if (source !== undefined) {
      createTemplate(source);
      return { origin: "server", create: (options) => createTemplate(source, options) };
    }
  } catch (error) {
    if (!(error instanceof ToolsiftError)) throw error;
    problem = `${server.name}'s cannot be used: ${error.message}`;
  }
  try {
    if (server.renderer) {
      const serverTemplate = new ServerTemplate(await server.renderer(upstream, facts));
      const ownPrompt = await serverTemplate.sample();
      return { origin: "rendered", serverTemplate, ownPrompt, create: (options) => serverTemplate.create(options) };
    }
  } catch (error) {
    if (!(error instanceof UpstreamError && error.status < 500 && error.upstreamCode !== SETUP)) throw error;
    problem += ` It does not write prompts either. ${error.message}`;
  }
  throw withoutTemplate(`The chat template is not known: ${problem}`);
}

/** The prompt for a conversation, with the codes of its warnings. Both are empty if the template refuses it. */
export async function tryOut(messages: object[], template: Template, serverTemplate: ServerTemplate | undefined) {
  const render = (variables: Variables) => {
    const codes: string[] = [];
    return {
      codes,
      prompt: template.render({ ...variables, messages }, { onWarning: ({ code }) => codes.push(code) }),
    };
  };
  try {
    return serverTemplate ? (await serverTemplate.use(render))[0] : render({});
  } catch (error) {
    if (error instanceof ToolsiftError && error.code === "template-refused") return { codes: [], prompt: "" };
    throw error;
  }
}
