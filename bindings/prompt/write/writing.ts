/** Finds how a format is written: by its own `writes`, by a built-in format's, or by the default. */

import { writtenForms } from "../../format/builtin/written.js";
import { formatError } from "../../format/format-error.js";
import { listOf, spellings } from "../../format/patterns.js";
import { callsIn } from "../../format/syntax.js";
import type { Body, Format } from "../../format/types.js";
import type { CallLayout, MessageLayout, WrittenForm } from "../../format/written-form.js";
import { getFormat } from "../../parser/registry/formats.js";
import { defaultForm } from "./default-form.js";
import type { Layout } from "./layout.js";
import { probeCall, read, readsBack } from "./read-back.js";

/** A written form that the parser has read back. */
export interface Writing {
  readonly format: Format;
  readonly layouts: readonly Layout[];
  readonly messages: MessageLayout | undefined;
  readonly end: string | undefined;
}

/** The format's bodies, with those that are only tolerated last. */
function bodiesOf({ calls = [] }: Format): Body[] {
  const forms = calls.flatMap((entry) =>
    callsIn(entry).map((call) => ({ call, slip: !!(entry.tolerated || call.tolerated) })),
  );
  return forms.sort((a, b) => Number(a.slip) - Number(b.slip)).flatMap(({ call }) => listOf(call.body));
}

/** The layout with the first of the format's bodies that makes the parser read it back. */
function bind(layout: CallLayout, format: Format, lead = ""): Layout | undefined {
  const isWritten = (body: Body) =>
    body.type !== "tagged" || spellings(body.close).some((closer) => layout.parameter?.includes(closer));
  const bodies = bodiesOf(format).filter((body) => body.type === (layout.body ?? body.type) && isWritten(body));
  return (layout.call.includes("{arguments}") ? bodies : [undefined])
    .map((syntax) => ({ ...layout, format, syntax, lead }))
    .find((bound) => readsBack([probeCall(bound)], bound));
}

function readsMessages({ reasoning, text, preamble = text, between }: MessageLayout, format: Format): boolean {
  const thought = reasoning === undefined ? "" : `${reasoning}a${between}`;
  const result = read(`${thought}${preamble}b${between}${text}c`, [], format);
  return result.reasoning === (thought && "a") && /^b\s*c$/.test(result.content);
}

/** As much of `form` as the format reads back. */
function readable({ calls, messages, end }: WrittenForm, format: Format): Writing {
  const headers = messages && readsMessages(messages, format) ? messages : undefined;
  return {
    format,
    layouts: calls.flatMap((layout) => bind(layout, format, headers && headers.text + headers.between) ?? []),
    messages: headers,
    end: end && read(end, [], format).segments.length === 0 ? end : undefined,
  };
}

/** A format's own written form must be read back whole. */
function ownWriting(form: WrittenForm, format: Format): Writing {
  const writing = readable({ ...(format.messages && defaultForm(format)), ...form }, format);
  const unread = form.calls.findIndex((layout) => !bind(layout, format));
  if (unread >= 0) throw formatError(`writes.calls[${unread}]`, "is not read back by format.calls as one whole call");
  for (const field of ["messages", "end"] as const)
    if (form[field] && !writing[field]) throw formatError(`writes.${field}`, "is not read back as markup");
  return writing;
}

/**
 * Built-in formats are published without `writes`. A copy of one is known by its name or, once renamed, by its calls.
 * Either may have been changed since, so the form holds only if it is still read back.
 */
function builtInWriting(format: Format): Writing | undefined {
  const calls = JSON.stringify(format.calls);
  const named = writtenForms.filter(([name]) => name === format.name);
  const alike = writtenForms.filter(([name]) => JSON.stringify(getFormat(name).calls) === calls);
  // Relatives share their calls, but seldom their sample.
  const sameSample = alike.filter(([name]) => getFormat(name).sample === format.sample);
  for (const [, form] of [...named, ...sameSample, ...alike]) {
    const writing = readable(form, format);
    if (writing.layouts.length > 0 && (writing.messages || !format.messages)) return writing;
  }
  return undefined;
}

const writings = new WeakMap<Format, Writing>();

/** `format` is that of a compiled format, so it is valid and never changes. */
export function writingOf(format: Format): Writing {
  let writing = writings.get(format);
  if (!writing) {
    writing = format.writes
      ? ownWriting(format.writes, format)
      : (builtInWriting(format) ?? readable(defaultForm(format), format));
    writings.set(format, writing);
  }
  return writing;
}

/** The layout that the model's template writes. */
export function mainLayout({ layouts: [layout], format }: Writing): Layout {
  if (layout) return layout;
  throw format.calls?.length
    ? formatError("writes", "must say how a call is written, since format.calls does not show it")
    : formatError("calls", "is empty, so no call can be written");
}

/** What ends open reasoning and leads to whatever is next. It is empty in a format with no reasoning. */
export function endOfThought({ format, messages }: Writing): string {
  if (messages?.reasoning) return messages.between;
  const closer = spellings(format.reasoning?.[0]?.close)[0];
  return closer ? closer + (messages?.between ?? "") : "";
}
