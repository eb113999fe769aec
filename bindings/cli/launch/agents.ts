/** How each coding agent is pointed at the gateway for one run, by its arguments and environment and by no file. */
import { isObject, type JsonObject, tryParse } from "../../shared/json.js";

/** What an agent has to be told. */
export interface Target {
  /** The gateway's root. */
  url: string;
  /** What the agent presents. It goes in the environment only, as anyone can list a process's arguments. */
  key: string;
  model: string;
  contextLength: number | undefined;
  /** `undefined` if the server does not say. */
  seesImages: boolean | undefined;
}

export interface Settings {
  env: Record<string, string>;
  /** They go before the user's own, which therefore win. */
  args: string[];
}

export interface Agent {
  title: string;
  /** Its npm package. */
  install: string;
  settings(target: Target, env: NodeJS.ProcessEnv): Settings;
}

/** Agents keep this much of the context free for a reply, so their own 32,000 would leave a small one no room. */
const replyLimit = (contextLength: number) => Math.min(Math.floor(contextLength / 4), 32_000);

const CLAUDE_MODELS = [
  "ANTHROPIC_MODEL",
  ...["FABLE", "OPUS", "SONNET", "HAIKU"].map((family) => `ANTHROPIC_DEFAULT_${family}_MODEL`),
  "CLAUDE_CODE_SUBAGENT_MODEL",
];

/** Any of these would send the conversation to a cloud, whatever the address says. */
const CLAUDE_CLOUDS = ["BEDROCK", "VERTEX", "FOUNDRY"].map((cloud) => `CLAUDE_CODE_USE_${cloud}`);

const each = (names: readonly string[], value: string) => Object.fromEntries(names.map((name) => [name, value]));

/** Claude Code compacts this many tokens before the room that it keeps for a reply. */
const CLAUDE_MARGIN = 13_000;

/**
 * Keeping both free would make it compact on every turn in a context of 32,768, and then give up. So the margin counts
 * towards the reply's room, while its requests carry the whole limit.
 */
function claudeLimits(contextLength: number): Record<string, string> {
  const reply = replyLimit(contextLength);
  return {
    CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(contextLength),
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(Math.max(reply - CLAUDE_MARGIN, 256)),
    CLAUDE_CODE_EXTRA_BODY: JSON.stringify({ max_tokens: reply }),
  };
}

const claude: Agent = {
  title: "Claude Code",
  install: "@anthropic-ai/claude-code",
  settings({ url, key, model, contextLength }) {
    const route = { ANTHROPIC_BASE_URL: url, ...each(CLAUDE_CLOUDS, "") };
    const env = {
      ...route,
      ...each(CLAUDE_MODELS, model),
      // Otherwise those names make it rewrite "opus" in the user's settings.json as "opus[1m]".
      CLAUDE_CODE_DISABLE_1M_CONTEXT: "1",
      ...(contextLength !== undefined && claudeLimits(contextLength)),
    };
    // Auto mode's checks and WebSearch both need Anthropic's own service.
    const permissions = { disableAutoMode: "disable", deny: ["WebSearch"] };
    return {
      // A token is used at once, where Claude Code would ask about an API key, and store the answer.
      env: { ...env, ANTHROPIC_AUTH_TOKEN: key, ANTHROPIC_API_KEY: "" },
      // The `env` of the user's settings.json outranks the environment, and this outranks both.
      args: ["--settings", JSON.stringify({ env, permissions })],
    };
  },
};

/** Arguments that set Codex's configuration. A JSON string or number is TOML too. */
export const codexConfig = (values: Record<string, string | number | undefined>): string[] =>
  Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : ["-c", `${name}=${JSON.stringify(value)}`],
  );

const codex: Agent = {
  title: "Codex",
  install: "@openai/codex",
  settings: ({ url, key, model, contextLength }) => ({
    env: { TOOLSIFT_API_KEY: key },
    args: codexConfig({
      model,
      model_provider: "toolsift",
      "model_providers.toolsift.name": "toolsift",
      "model_providers.toolsift.base_url": `${url}/v1`,
      "model_providers.toolsift.wire_api": "responses",
      "model_providers.toolsift.env_key": "TOOLSIFT_API_KEY",
      model_context_window: contextLength,
      model_auto_compact_token_limit: contextLength && contextLength - replyLimit(contextLength),
      web_search: "disabled",
    }),
  }),
};

export const objectIn = (value: unknown): JsonObject => (isObject(value) ? value : {});

const OPENCODE_AGENTS = ["build", "plan", "general", "explore", "title", "summary", "compaction"];

const opencode: Agent = {
  title: "OpenCode",
  install: "opencode-ai",
  settings({ url, key, model, contextLength, seesImages }, env) {
    const toolsift = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, apiKey: "{env:TOOLSIFT_API_KEY}" },
      models: {
        [model]: {
          tool_call: true,
          reasoning: true,
          modalities: { input: seesImages ? ["text", "image"] : ["text"], output: ["text"] },
          limit: contextLength && { context: contextLength, output: replyLimit(contextLength) },
        },
      },
    };
    // OpenCode lays this variable over its files. What the user has put in it stays.
    const own = objectIn(tryParse(env.OPENCODE_CONFIG_CONTENT ?? ""));
    const name = `toolsift/${model}`;
    const agents = objectIn(own.agent);
    const config = {
      ...own,
      model: name,
      small_model: name,
      // A model that the user's files give one of OpenCode's agents outranks those two.
      agent: {
        ...agents,
        ...Object.fromEntries(OPENCODE_AGENTS.map((each) => [each, { ...objectIn(agents[each]), model: name }])),
      },
      // An agent of the user's own that names another provider then fails, and sends it nothing.
      enabled_providers: ["toolsift"],
      provider: { ...objectIn(own.provider), toolsift },
    };
    return { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config), TOOLSIFT_API_KEY: key }, args: [] };
  },
};

/** By the name of each one's program. */
export const AGENTS: ReadonlyMap<string, Agent> = new Map(Object.entries({ claude, codex, opencode }));
