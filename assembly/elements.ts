// Arguments as nested elements. An element is a leaf, an array or an object, as its first content shows.

import { Type } from "./abi/value-types";
import { Call, Progress } from "./call";
import { addressOf } from "./characters";
import { letGo } from "./held";
import { Problem } from "./layout";
import { failCall } from "./lifecycle";
import { Edge } from "./program";
import { Stream } from "./stream";
import { askTypes, resumeValue } from "./value";

const LENGTH_UNITS = 2;

export function openElement(s: Stream, edge: Edge): void {
  const call = s.call;
  const writer = call.writer;
  const word = call.word;
  const isItem = word.equals(edge.text, edge.length);
  if (call.elementEmpty) {
    if (writer.depth >= s.nestingLimit) {
      failCall(s, Problem.NestingLimit);
      return;
    }
    writer.open(!isItem || (call.types & (Type.Array | Type.Object)) == Type.Object);
    letGo(s, call.start);
  }
  if (writer.inArray && !isItem) {
    failCall(s, Problem.UnexpectedText);
    return;
  }
  call.elementEmpty = true;
  call.start = s.pos;
  if (!writer.inArray) writer.setKey(word.text, word.length);
  const elements = call.elements;
  elements.append(word.text, word.length);
  elements.push(word.length >>> 16);
  elements.push(word.length & 0xffff);
  askTypes(s, word, writer.inArray);
}

/** The closing tag of an array or object. */
export function closeElement(s: Stream): void {
  const call = s.call;
  if (!namesLatestElement(call)) {
    failCall(s, Problem.UnexpectedText);
    return;
  }
  popElement(call);
  call.writer.close();
  call.progress = call.writer.depth == 1 ? Progress.AfterValue : Progress.Unfinished;
  letGo(s, s.pos);
}

/** In a leaf, another element's closing tag is data, or in a nested one, the end of text mixed with children. */
export function checkElement(s: Stream): void {
  if (namesLatestElement(s.call)) return;
  if (s.call.writer.depth > 1) failCall(s, Problem.UnexpectedText);
  else resumeValue(s);
}

export function popElement(call: Call): void {
  call.elements.length -= latestLength(call) + LENGTH_UNITS;
}

function latestLength(call: Call): i32 {
  const elements = call.elements;
  return (elements.at(elements.length - 2) << 16) | elements.last;
}

function namesLatestElement(call: Call): bool {
  const elements = call.elements;
  if (!elements.length) return false;
  const length = latestLength(call);
  return call.word.equals(addressOf(elements.text, elements.length - LENGTH_UNITS - length), length);
}
