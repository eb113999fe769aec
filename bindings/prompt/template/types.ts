/** The public types of `toolsift/template`. */
import type { Format } from "../../format/types.js";
import type { Warning } from "../../shared/warnings.js";
import type { Tools } from "../../tools/definitions.js";
import type { Pausing, Variables } from "./jinja/index.js";
import type { CheckedRequest, TemplateWarningCode, Warn } from "./render/conversation.js";
import type { PromptParts } from "./render/renderer.js";

export interface TemplateOptions {
  /** The text of the model's BOS and EOS tokens. They win over a configuration's. `""` says that it has none. */
  readonly bosToken?: string | undefined;
  readonly eosToken?: string | undefined;
  /** Further tokens that message text must not spell. */
  readonly controlTokens?: readonly string[] | undefined;
  /** The format that the model writes, when it is known. It is then not looked for. */
  readonly format?: string | Format | undefined;
}

/** A Chat Completions request's `messages` and `tools`. Every other field is a variable for the template. */
export interface RenderRequest {
  readonly messages: readonly object[];
  readonly tools?: Tools | null | undefined;
  /** `false` ends the prompt after the last message. Default: `true`. */
  readonly add_generation_prompt?: boolean | undefined;
  /** `true` leaves a final assistant's message open, for the model to go on with. */
  readonly continue_final_message?: boolean | undefined;
  readonly [variable: string]: unknown;
}

export interface RenderOptions {
  /** Hears of whatever the prompt does not hold as it was given. */
  readonly onWarning?: ((warning: Warning<TemplateWarningCode>) => void) | undefined;
  /** `false` lets text spell control tokens. Default: `true`. */
  readonly escape?: boolean | undefined;
}

export interface Template {
  /** The Jinja source. Of several named templates, the one for tools. */
  readonly source: string;
  /** Empty if unknown. */
  readonly bosToken: string;
  readonly eosToken: string;
  /** Those of `"bos_token"` and `"eos_token"` that the template writes, and that are unknown. */
  readonly missingTokens: readonly string[];
  /** The tokens that `render` escapes in every text. */
  readonly controlTokens: readonly string[];
  /** A format that reads this template's own turns back: built in, or else inferred. */
  readonly format: Format | undefined;
  /** How `format` was found, or why there is none, as a sentence. */
  readonly formatReason: string;

  /** The prompt for the next turn. */
  render(request: RenderRequest, options?: RenderOptions): string;
  /** The same prompt, split where the reply starts. */
  renderParts(request: RenderRequest, options?: RenderOptions): PromptParts;
  /** This template's variables for thinking: on, off, or with the effort nearest to one such as `"low"`. */
  thinkingVariables(thinking: boolean | string): Variables;
  /** @internal `renderParts` for the gateway, whose requests are already checked, and which must not be kept waiting. */
  start(request: CheckedRequest, warn: Warn): Pausing<PromptParts>;
}
