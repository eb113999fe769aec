/** Lays nodes out in the words that the core reads. */
import { Action, EdgeWord, On } from "../../../assembly/abi/edges.js";
import { NO_UNIT, NodeWord } from "../../../assembly/abi/graph.js";
import { formatError } from "../../format/format-error.js";
import type { TaggedBody } from "../../format/types.js";
import type { Node } from "./merge.js";
import { AT_OPENING } from "./places.js";
import { SWITCHES } from "./switches.js";

export interface Program {
  /** The nodes, then their texts. */
  words: Int32Array;
  /** The indexes of the words that hold byte offsets, to which the program's address is added. */
  pointers: number[];
  /** How each body that states types spells them. A `Kind.StatedType` record gives an index into this. */
  statedTypes: TaggedBody["statedTypes"][];
}

export function assemble(nodes: readonly Node[]): Program {
  const starts: number[] = [];
  const textStarts = new Map<string, number>();
  let nodeWords = 0;
  let textUnits = 0;
  for (const { edges } of nodes) {
    starts.push(nodeWords);
    nodeWords += NodeWord.Words + edges.length * EdgeWord.Words;
    for (const { text } of edges) {
      if (textStarts.has(text)) continue;
      textStarts.set(text, textUnits);
      textUnits += text.length;
    }
  }
  const words = new Int32Array(nodeWords + Math.ceil(textUnits / 2));
  const bytes = new Uint8Array(words.buffer);
  const units = new Uint16Array(words.buffer, nodeWords * 4);
  for (const [text, start] of textStarts) for (let i = 0; i < text.length; i++) units[start + i] = text.charCodeAt(i);

  const pointers: number[] = [];
  const statedTypes: Program["statedTypes"] = [];
  nodes.forEach(({ reads, variant, edges }, index) => {
    const node = starts[index] as number;
    const stops: number[] = [];
    let gap = 0;
    let markers = 0;
    edges.forEach((edge, at) => {
      const start = node + NodeWord.Words + at * EdgeWord.Words;
      words[start + EdgeWord.On] = edge.on;
      words[start + EdgeWord.Gap] = edge.gap;
      words[start + EdgeWord.When] = edge.when;
      words[start + EdgeWord.Action] = edge.action;
      words[start + EdgeWord.Cursor] = edge.cursor;
      words[start + EdgeWord.Repairs] = edge.repairs;
      for (const { name, word, bit } of SWITCHES)
        if (edge[name]) words[start + word] = (words[start + word] as number) | bit;
      if (edge.role) words[start + EdgeWord.Operand] = edge.role;
      if (edge.action === Action.NoteType) words[start + EdgeWord.Operand] = statedTypes.push(edge.statedTypes) - 1;
      words[start + EdgeWord.Target] = (starts[edge.target] as number) * 4;
      words[start + EdgeWord.Text] = nodeWords * 4 + (textStarts.get(edge.text) as number) * 2;
      words[start + EdgeWord.Length] = edge.text.length;
      pointers.push(start + EdgeWord.Target, start + EdgeWord.Text);
      if (edge.on === On.Marker || edge.on === On.Capture) gap |= edge.gap;
      if (edge.on !== On.Marker) return;
      markers++;
      if (edges[at - NodeWord.MostMarkers]?.text[0] === edge.text[0])
        throw formatError(
          edge.field,
          `makes more than ${NodeWord.MostMarkers} markers that start alike and count in one place`,
        );
      if (edge.when & AT_OPENING) return;
      stops.push(edge.text.charCodeAt(0));
      const second = edge.text.charCodeAt(1);
      const seconds = node + NodeWord.Seconds + ((second >> 5) & 1);
      if (edge.text.length > 1) words[seconds] = (words[seconds] as number) | (1 << second);
      else words.fill(-1, seconds, seconds + 2);
    });

    // With no edges, a node is only a set of stops; this one holds every unit.
    if (edges.length === 0) stops.push(...Array(0x81).keys(), NO_UNIT);
    const wide = stops.filter((unit) => unit > 0x7f);
    for (const unit of stops) {
      const row = (node + NodeWord.Stops) * 4 + (unit & 15);
      if (unit <= 0x7f) bytes[row] = (bytes[row] as number) | (1 << (unit >> 4));
    }
    const wideFrom = Math.min(NO_UNIT, ...wide);
    words[node + NodeWord.WideFrom] = wideFrom;
    words[node + NodeWord.WideSpan] = Math.max(wideFrom, ...wide) - wideFrom;
    words[node + NodeWord.Reads] = reads;
    words[node + NodeWord.Variant] = variant;
    words[node + NodeWord.Gap] = gap;
    words[node + NodeWord.Markers] = markers;
    words[node + NodeWord.Edges] = edges.length;
  });
  return { words, pointers, statedTypes };
}
