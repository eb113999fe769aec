/** A format: plain data that reads like the output it describes, and survives `JSON.stringify`. */
import type { WrittenForm } from "./written-form.js";

export type * from "./written-form.js";

/** Literal markup, or several spellings of it. */
export type Marker = string | { readonly oneOf: readonly string[] };

/**
 * A run of markup. An array is a sequence, and whitespace may stand between its items; none may stand inside a
 * string. A string can hold placeholders:
 *
 * - `{name}`: the tool's name. `{bare-name}` is one that may follow line breaks, and ends at one or at a tag.
 * - `{id}`: the call's id.
 * - `{key}` and `{type}`: a parameter's name, and the type that the markup states for it.
 * - `{skip}`: a word of no interest.
 *
 * `{name=python}` and `{skip=analysis}` match that whole word only, and win over the open placeholder.
 */
export type Pattern =
  | string
  | readonly Pattern[]
  | { readonly oneOf: readonly Pattern[] }
  | { readonly optional: Pattern }
  /** Belongs there, but the call is read without it and marked `repaired`. */
  | { readonly missable: Pattern }
  /** Any number of these, in any order. */
  | { readonly anyOf: readonly string[] };

/** The arguments as one JSON object. */
export interface JsonBody {
  readonly type: "json";
}

/** A JSON object that holds the name as well as the arguments. */
export interface CallObjectBody {
  readonly type: "call-object";
  /** Default: `["name"]`. */
  readonly nameKeys?: readonly string[];
  /** Default: `["arguments", "parameters"]`. */
  readonly argumentKeys?: readonly string[];
  readonly idKeys?: readonly string[];
  /** The object's first key is the tool's name, and its value the arguments. */
  readonly nameIsKey?: boolean;
}

/** `(key=value, …)` with Python literals. */
export interface PythonBody {
  readonly type: "python";
}

/** `{key:value,…}` with bare keys, and raw strings between two `quote` tokens. */
export interface DelimitedBody {
  readonly type: "delimited";
  readonly quote: string;
}

/** Parameters whose values are bare text between tags. */
export interface TaggedBody {
  readonly type: "tagged";
  /** Holds `{key}`, and perhaps `{type}`. */
  readonly open: Pattern;
  /** `open` counts only for a key that the tool declares, and is a repair. */
  readonly needsSchema?: boolean;
  /** Another spelling of `open`, which counts only for a key that the tool declares. */
  readonly declaredOpen?: Pattern;
  /** As `declaredOpen`, under the option `lenient` only. */
  readonly lenientOpen?: Pattern;
  /** A tag of its own before the value. Its absence is repaired. */
  readonly valueOpen?: Marker;
  readonly close: Marker;
  /** One line break on each side of a value is markup. */
  readonly padded?: boolean;
  /** A wrapper around a value, inside which nothing is markup. */
  readonly verbatim?: { readonly open: string; readonly close: string };
  /** What `{type}` reads for a string, and for "not stated". Anything else states JSON. */
  readonly statedTypes?: { readonly string: readonly string[]; readonly none?: readonly string[] };
  /** Names and keys escape `&` and `"` as XML entities. */
  readonly entities?: boolean;
}

/** Nested elements, named for their keys. */
export interface ElementsBody {
  readonly type: "elements";
  /** Both hold `{key}`. */
  readonly open: string;
  readonly close: string;
  /** The element name of an array's items. */
  readonly item: string;
}

/** Everything up to the call's closer, as one string argument. */
export interface RawBody {
  readonly type: "raw";
  readonly key: string;
}

export type Body = JsonBody | CallObjectBody | PythonBody | DelimitedBody | TaggedBody | ElementsBody | RawBody;

/**
 * Where an opener counts.
 *
 * - `anywhere`: in text, and in reasoning under `callsInReasoning`.
 * - `segment`: at the start of a segment.
 * - `line`: at the start of a segment, or of a line outside a code fence.
 * - `bare`: as `segment`, and at the start of a line outside a code fence when `tools` is given.
 * - `bare-segment`, `bare-output`: only at the start of a segment, or of the output.
 * - `fence`: a code fence that holds nothing but calls.
 * - `header`: the opener is a message's header.
 * - `message`: inside a message that holds calls.
 *
 * With `fence` and the `bare` places nothing marks the call for sure, so it needs its arguments, and a name from
 * `tools` when that is given.
 */
export type Place =
  "anywhere" | "segment" | "line" | "bare" | "bare-segment" | "bare-output" | "fence" | "header" | "message";

export interface Placed {
  /** Default: `"anywhere"`. */
  readonly where?: Place;
  /** Counts only when `tools` is given, and the first name is in it. */
  readonly needsTools?: boolean;
  /** In `lenient.calls`: counts without that option too, when the answer is nothing but such calls to listed tools. */
  readonly wholeAnswer?: boolean;
}

export interface Call {
  /** Holds `{name}`, unless the body is a call object. */
  readonly open?: Pattern;
  /** One way to write the arguments, or several. None: the call has no arguments. */
  readonly body?: Body | readonly Body[];
  /** The closers, innermost first. */
  readonly close?: Marker | readonly Marker[];
  /** The first item of `open` and the last of `close` are a wrapper whose absence is repaired. */
  readonly wrapperMissable?: boolean;
  /** The opener is common in prose, so the call exists only once its arguments begin. */
  readonly tentative?: boolean;
  /** The first item of `open` and the last of `close` are a wrapper that may hold several calls. */
  readonly wrapperHoldsMany?: boolean;
  /** Models slip into this form, and no template writes it. It is parsed like any other, but never written. */
  readonly tolerated?: boolean;
}

/** Calls that stand together in a section or list. */
export interface Section {
  readonly open?: Pattern;
  readonly calls: readonly Call[];
  /** Markup after a call. */
  readonly separator?: Marker;
  /** Markup only if a call follows. With one, calls must be joined by it or by the separator. */
  readonly joiner?: Marker;
  readonly close?: Marker | readonly Marker[];
  /** A call without its section is repaired. */
  readonly wrapperMissable?: boolean;
  /** As for a call. */
  readonly tolerated?: boolean;
}

/** `Body` under a name that does not shadow the DOM's. */
export type BodySyntax = Body;
/** `Call` under a name that is not mistaken for a parsed `ToolCall`. */
export type CallSyntax = Call;

export interface Tags {
  readonly open: Marker;
  readonly close: Marker;
}

export interface ReasoningTags extends Tags {
  /** The opener also counts in running text, and not only at the start of a segment. */
  readonly anywhere?: boolean;
}

/** Markup that is dropped. */
export interface IgnoredMarker {
  readonly marker: Marker;
  /**
   * Where it counts: `anywhere` outside a value, which is the default; at the start of a `segment` or the `output`; or
   * where the output is `cut` in a longer marker that starts with it.
   */
  readonly where?: "anywhere" | "segment" | "output" | "cut";
  /** The answer comes next, so it also ends open reasoning or an open call. */
  readonly startsAnswer?: boolean;
}

/** Output that is a run of messages. It starts inside a header, and each end-of-turn token ends a message. */
export interface Messages {
  /** Opens a header. The prompt holds the first. */
  readonly start: Marker;
  /** A header that begins with this counts after text too, outside any message. */
  readonly lateStart?: Marker;
  /** Words between messages that are markup if a header comes next. */
  readonly filler?: Marker;
  /** One that is the start of a longer one counts where the longer one turns out not to be there. */
  readonly headers: readonly { readonly header: Pattern; readonly holds: "text" | "reasoning" | "calls" }[];
}

/** What stands around the name in a `{name}` placeholder. */
export interface NameAffix {
  readonly prefix?: string;
  /** Stands between the name and a trailing number. */
  readonly counter?: string;
}

export interface Format {
  /** The version of this data shape. Absent means 1. */
  readonly version?: 1;
  readonly name?: string;
  readonly aliases?: readonly string[];
  /** Output as the model writes it. */
  readonly sample?: string;
  /** The tokens that a server must keep in its output. */
  readonly specialTokens?: readonly string[];

  /** Any closer ends a block, whichever opener began it. */
  readonly reasoning?: readonly ReasoningTags[];
  /** The default of the option of that name. Default: `false`. */
  readonly callsInReasoning?: boolean;
  /** The default of the option of that name, where the models' templates all open the block. Default: `false`. */
  readonly startInReasoning?: "unknown";
  readonly endOfTurn?: readonly string[];
  /** Tags around the visible answer: the opener counts at a segment's start, the closer while it is open. */
  readonly wrappers?: readonly Tags[];
  readonly ignore?: readonly IgnoredMarker[];
  readonly messages?: Messages;
  readonly calls?: readonly ((Call | Section) & Placed)[];
  /** Further markup that counts only under the option `lenient`. Its calls need their names in `tools`. */
  readonly lenient?: Pick<Format, "reasoning" | "ignore" | "calls">;

  /** Removed from a name; the first whose prefix fits applies. */
  readonly nameAffixes?: readonly NameAffix[];
  /**
   * How models misspell a listed name: `doubled` as `f.f`, or `unpunctuated` as `functionsf0`, which is the name and its
   * affixes without some of their `.`, `:` and `_`.
   */
  readonly nameSlips?: readonly ("doubled" | "unpunctuated")[];
  /** Words that a listed name may run into, as `json` in `openjson`. */
  readonly nameTails?: readonly string[];
  /** The name as written, affixes and all, is the call's id. */
  readonly nameIsId?: boolean;
  /** The shape of a generated id: `prefix`, then `length` letters and digits. Default: `call_` and 24. */
  readonly generatedId?: { readonly prefix: string; readonly length: number };

  /**
   * What the model writes, for `toolsift/grammar`. Parsing does not read it. The built-in formats are published
   * without it, and `toolsift/grammar` knows theirs. Default: the first spelling of each marker, with no whitespace.
   */
  readonly writes?: WrittenForm;
}
