/** A format's graph as text, for someone who writes a format or works on the engine. */
import { Action, Cursor, MemberRole, On, When } from "../../../assembly/abi/edges.js";
import { Reads } from "../../../assembly/abi/graph.js";
import type { Format } from "../../format/types.js";
import { type Edge, merge, type Node } from "./merge.js";
import { buildProse, type Variant } from "./prose.js";
import { SWITCHES } from "./switches.js";

const READS: Readonly<Record<Reads, string>> = {
  [Reads.Prose]: "prose",
  [Reads.Markup]: "markup",
  [Reads.Word]: "word",
  [Reads.Value]: "value",
  [Reads.Rest]: "rest",
  [Reads.Arguments]: "arguments",
  [Reads.CallObject]: "call object",
};

const TRIGGERS: Readonly<Record<On, string>> = {
  [On.Marker]: "",
  [On.Capture]: "a word",
  [On.Word]: "the word",
  [On.Else]: "otherwise",
  [On.NoMatch]: "no match",
  [On.End]: "end of output",
  [On.LineStart]: "line start",
  [On.Malformed]: "malformed",
  [On.Closed]: "closed",
  [On.Unclosed]: "unclosed",
  [On.DelimitedValue]: "delimited value",
  [On.BareValue]: "bare value",
};

const CONDITIONS: Readonly<Record<When, string>> = {
  [When.Always]: "",
  [When.Tools]: "tools",
  [When.ReasoningTags]: "reasoning tags",
  [When.InReasoning]: "in reasoning",
  [When.InText]: "in text",
  [When.SegmentStart]: "segment start",
  [When.OutputStart]: "output start",
  [When.HeaderStart]: "header start",
  [When.InWrapper]: "in wrapper",
  [When.InCallMessage]: "in call message",
  [When.CallsCount]: "calls count",
  [When.BareCallsCount]: "bare calls count",
  [When.FenceCallsCount]: "fence calls count",
  [When.TopLevel]: "top level",
  [When.OneBraceOpen]: "one brace open",
  [When.HasSchema]: "has schema",
  [When.Unwrapped]: "unwrapped",
  [When.CleanStop]: "clean stop",
  [When.InParens]: "in parens",
  [When.LineStart]: "line start",
  [When.OwesCloser]: "owes closer",
  [When.NoReasoningOpenerInText]: "no reasoning opener in text",
  [When.NoCallOpenerInText]: "no call opener in text",
  [When.Listed]: "listed",
  [When.Reopened]: "reopened",
  [When.MayPair]: "may pair",
  [When.AllPaired]: "all paired",
  [When.NoCallInString]: "no call in string",
  [When.StartUnknown]: "start unknown",
  [When.AnswerStart]: "answer start",
  [When.OutsideMessage]: "outside message",
  [When.InAnswerFence]: "in answer fence",
  [When.NoTagOpenInText]: "no tag open in text",
};

const CURSORS: Readonly<Record<Cursor, string>> = {
  [Cursor.Advance]: "",
  [Cursor.Peek]: "peek",
  [Cursor.Rewind]: "rewind",
};

const ROLES: Readonly<Record<MemberRole, string>> = {
  [MemberRole.Other]: "",
  [MemberRole.Name]: "name",
  [MemberRole.NameAlias]: "name alias",
  [MemberRole.Arguments]: "arguments",
  [MemberRole.ArgumentsAlias]: "arguments alias",
  [MemberRole.Id]: "id",
  [MemberRole.Label]: "label",
  [MemberRole.Description]: "description",
  [MemberRole.NameAndArguments]: "name and arguments",
};

const ACTIONS: Readonly<Record<Action, string>> = {
  [Action.None]: "",
  [Action.OpenReasoning]: "open reasoning",
  [Action.CloseReasoning]: "close reasoning",
  [Action.EndTurn]: "end turn",
  [Action.OpenWrapper]: "open wrapper",
  [Action.CloseWrapper]: "close wrapper",
  [Action.TextMessage]: "text message",
  [Action.ReasoningMessage]: "reasoning message",
  [Action.CallMessage]: "call message",
  [Action.ReasoningOpenerInText]: "reasoning opener in text",
  [Action.CallOpenerInText]: "call opener in text",
  [Action.OpenTagInText]: "open tag in text",
  [Action.CloseTagInText]: "close tag in text",
  [Action.OpenAnswerFence]: "open answer fence",
  [Action.CloseAnswerFence]: "close answer fence",
  [Action.KeepName]: "keep name",
  [Action.KeepKey]: "keep key",
  [Action.NoteId]: "note id",
  [Action.NoteType]: "note type",
  [Action.AskName]: "ask name",
  [Action.StartCall]: "start call",
  [Action.BeginLiteral]: "begin literal",
  [Action.ReopenLiteral]: "reopen literal",
  [Action.RequireDeclared]: "require declared",
  [Action.BeginParameter]: "begin parameter",
  [Action.BeginValue]: "begin value",
  [Action.BeginRawValue]: "begin raw value",
  [Action.EndValue]: "end value",
  [Action.EndValueIfDeclared]: "end value if declared",
  [Action.OpenElement]: "open element",
  [Action.CloseElement]: "close element",
  [Action.CheckElement]: "check element",
  [Action.BeginPairing]: "begin pairing",
  [Action.OpenPair]: "open pair",
  [Action.ClosePair]: "close pair",
  [Action.RequireOwnKey]: "require own key",
  [Action.NoteCallInString]: "note call in string",
  [Action.FailOnText]: "fail on text",
  [Action.FailWithoutValue]: "fail without value",
};

const inWords = (name: string): string => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

function describeEdge(edge: Edge, reads: Reads): string {
  const trigger = [TRIGGERS[edge.on], edge.text && JSON.stringify(edge.text)].filter(Boolean).join(" ");
  // A word's markers only end it. The next node reads them.
  if (reads === Reads.Word && edge.on === On.Marker) return `  ends before ${trigger}`;
  const conditions = Object.entries(CONDITIONS).flatMap(([bit, name]) => (edge.when & Number(bit) ? [name] : []));
  const deeds = [
    ACTIONS[edge.action],
    ROLES[edge.role ?? MemberRole.Other],
    CURSORS[edge.cursor],
    ...SWITCHES.flatMap(({ name }) => (edge[name] ? [inWords(name)] : [])),
    edge.repairs ? "repair" : "",
  ].filter(Boolean);
  const when = conditions.length > 0 ? ` if ${conditions.join(", ")}` : "";
  return `  ${trigger}${when} -> ${edge.target}${deeds.length > 0 ? `: ${deeds.join(", ")}` : ""}`;
}

const describeNode = ({ reads, edges }: Node, index: number): string =>
  [`${index} reads ${READS[reads]}`, ...edges.map((edge) => describeEdge(edge, reads))].join("\n");

/** One line for each node, and an indented line for each of its edges. Node 0 is text and reasoning. */
export const describeGraph = (format: Format, variant: Variant): string =>
  `${merge(buildProse(format, variant)).map(describeNode).join("\n")}\n`;
