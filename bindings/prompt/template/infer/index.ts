/** Finds the format that a template's model writes: the first candidate that reads the template's own turns back. */

import * as builtIns from "../../../format/builtin/index.js";
import { detectFormat } from "../../../format/detect/index.js";
import { stringsOf } from "../../../format/patterns.js";
import type { Format, Pattern } from "../../../format/types.js";
import { getFormat } from "../../../parser/registry/formats.js";
import { unique } from "../markers.js";
import type { Renderer } from "../render/renderer.js";
import type { Source } from "../source.js";
import { type Evidence, gatherEvidence, pastTurns, turnFor } from "./evidence.js";
import { described, proposeFormats } from "./format.js";
import { inferFrame } from "./frame.js";
import { LONG_TEXT, type WrittenTurn } from "./probes.js";
import { firstMisread } from "./read-back.js";
import { readResponseTemplate } from "./response-template.js";

export interface Finding {
  readonly format: Format | undefined;
  /** How it was found, or why there is none. */
  readonly reason: string;
}

export function findFormat(renderer: Renderer, source: Source, eosToken: string): Finding {
  const read = source.responseTemplate === undefined ? undefined : readResponseTemplate(source.responseTemplate);
  const declared = typeof read === "object" ? read : undefined;
  const evidence = gatherEvidence(renderer, declared?.reasoning?.[0]);
  const { turns } = evidence;
  const fits = (format: Format) => !firstMisread(format, turns);
  const notes = typeof read === "string" ? [`The response_template cannot be used: ${read}.`] : [];
  const found = (format: Format | undefined, reason: string) => ({ format, reason: [reason, ...notes].join(" ") });

  const ends = inferFrame(evidence, eosToken).format.endOfTurn;
  const own = declared && described(withEnds(declared, ends), evidence);
  const fromDeclared = own && fits(own) && found(own, "The format was read from the response_template.");
  if (own && !fromDeclared) notes.push("The response_template misreads the template's turns.");
  // Where the template writes no call, only the checkpoint's own word says what one looks like.
  if (fromDeclared && own.calls && !turnFor(evidence, "a call")) return fromDeclared;
  if (turns.length === 0) return found(undefined, `The template writes no turn. ${renderer.fault()}`.trim());

  const name = detectFormat({ chatTemplate: source.withTools });
  const detected = name === undefined ? undefined : getFormat(name);
  const misread = detected && misreadBy(detected, renderer, evidence);
  const builtIn = detected && !misread ? detected : lookAlikes(evidence).find(fits);
  if (builtIn) return found(builtIn, `The built-in format ${builtIn.name} reads the template's turns back.`);

  // A built-in format also reads its models' slips, so it is the better base where only the end of turn differs.
  const extended = detected && turnFor(evidence, "a call") && withEnds(detected, ends);
  if (extended && fits(extended)) return found(extended, `The format is ${name}, with the template's own end of turn.`);
  if (misread) notes.push(`It has the markers of ${name}, which misreads its turn with ${misread.scenario}.`);

  const proposals = proposeFormats(evidence, eosToken);
  const inferred = proposals.find(fits);
  if (inferred && !inferred.calls) notes.unshift("It has no calls, since the template writes none.");
  if (inferred) return found(inferred, "The format was inferred from the template's turns, and reads them back.");
  return fromDeclared || found(undefined, whyNot(evidence, proposals.at(-1)));
}

/** A format whose markers the template spells is forgiven the faults that are plainly the template's. */
function misreadBy(format: Format, renderer: Renderer, evidence: Evidence): WrittenTurn | undefined {
  // No model has learnt to write `remark="a "b" c"`.
  const fair = (turns: readonly WrittenTurn[]) => turns.filter(({ output }) => !output.includes(`"${LONG_TEXT}"`));
  const misread = firstMisread(format, fair(evidence.turns));
  if (!misread || format.messages) return misread;
  const past = pastTurns(renderer, format.endOfTurn ?? []);
  const covers = evidence.turns.every(({ reply }) => reply.reasoning || past.some((turn) => turn.reply === reply));
  const reasons = evidence.turns.filter(({ scenario }) => scenario === "reasoning and text");
  return covers && !firstMisread(format, fair([...past, ...reasons])) ? undefined : misread;
}

const startsOf = (open: Pattern | undefined) => stringsOf(open ?? []).map((text) => text.replace(/\{.*/s, ""));

/** The built-in formats that open a call as the template does. Compiling all the others would be slow. */
function lookAlikes(evidence: Evidence): Format[] {
  const output = turnFor(evidence, "a call")?.output;
  if (output === undefined) return [];
  const opens = ({ open, where, tolerated }: NonNullable<Format["calls"]>[number]) => {
    if (tolerated) return false;
    if (where?.startsWith("bare")) return /^\s*[[{]/.test(output);
    return startsOf(open).some((start) => start.length > 3 && output.includes(start));
  };
  // Of relatives that all fit, the one with the most aliases is the best known.
  const fame = ({ aliases = [] }: Format) => aliases.length;
  // One that only tolerates the template's calls spells more than the template does.
  const absent = ({ calls: [first] = [] }: Format) =>
    Number(!startsOf(first?.open).every((start) => output.includes(start)));
  return Object.values<Format>(builtIns)
    .filter(({ calls = [] }) => calls.some(opens))
    .sort((a, b) => absent(a) - absent(b) || fame(b) - fame(a));
}

function withEnds(format: Format, ends: readonly string[] = []): Format {
  const { name: _name, aliases: _aliases, sample: _sample, ...markup } = format;
  return { version: 1, ...markup, endOfTurn: unique([...ends, ...(format.endOfTurn ?? [])]) };
}

function whyNot(evidence: Evidence, proposal: Format | undefined): string {
  const call = turnFor(evidence, "a call");
  if (!call) return "The template writes no calls, so it does not show how its model does.";
  const { scenario, output } = (proposal && firstMisread(proposal, evidence.turns)) ?? call;
  return `No format reads back the template's turn with ${scenario}: ${JSON.stringify(output.slice(0, 400))}.`;
}
