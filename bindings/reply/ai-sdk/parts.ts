/** The little that the middleware needs to know of the AI SDK's types, stated here so that 6 and 7 both fit. */

export interface Part {
  readonly type: string;
}

export interface FinishReason {
  readonly unified: string;
  readonly raw: string | undefined;
}

export interface CallParams {
  readonly tools?: readonly Part[] | undefined;
  readonly toolChoice?: Part | undefined;
  readonly responseFormat?: Part | undefined;
  readonly prompt?: readonly { readonly content: string | readonly Part[] }[] | undefined;
  readonly stopSequences?: readonly string[] | undefined;
}

export interface GenerateResult {
  readonly content: readonly Part[];
  readonly finishReason: FinishReason;
}

export interface StreamResult {
  readonly stream: ReadableStream<Part>;
}

type Metadata = Readonly<Record<string, Readonly<Record<string, unknown>> | undefined>>;

/** The fields of the parts that are read or written here. */
export interface OpenPart extends Part {
  readonly id?: string;
  readonly text?: string;
  readonly delta?: string;
  readonly toolCallId?: string;
  readonly toolName?: string;
  readonly input?: string;
  readonly name?: string;
  readonly providerExecuted?: boolean;
  readonly providerMetadata?: Metadata;
  /** In a prompt: what an earlier reply gave as `providerMetadata`, and a tool's result. */
  readonly providerOptions?: Metadata;
  readonly output?: Part & { readonly value?: unknown };
  readonly finishReason?: FinishReason;
}
