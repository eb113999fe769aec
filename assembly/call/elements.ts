// Arguments as nested elements. An element is a leaf, an array or an object, as its first content shows: in
// `<tags><item>a</item></tags>`, the `<item>` makes `tags` an array.
import { Problem, Repair } from "../abi/outcome";
import { Type } from "../abi/value-types";
import { ElementStack } from "../state/element-stack";
import { Edge } from "../state/graph";
import { Stream } from "../state/stream";
import { consume } from "./held";
import { failCall } from "./lifecycle";
import { askTypes } from "./questions";
import { resumeValue } from "./value";

export function openElement(s: Stream, edge: Edge): void {
  const call = s.call;
  const writer = call.writer;
  const word = call.word;
  const isItem = word.equals(edge.text, edge.length);
  if (!call.hasElements) call.elements = new ElementStack();
  const elements = call.elements;
  if (elements.isEmptyElement) {
    if (writer.depth >= s.nestingLimit) {
      failCall(s, Problem.NestingLimit);
      return;
    }
    writer.open(!isItem || (call.value.types & (Type.Array | Type.Object)) == Type.Object);
    consume(s, elements.contentStart);
  }
  if (writer.inArray && !isItem) {
    failCall(s, Problem.UnexpectedText);
    return;
  }
  elements.isEmptyElement = true;
  elements.contentStart = s.pos;
  if (!writer.inArray) writer.setKey(word.text, word.length);
  if (call.wordWasQuoted) call.repairs |= Repair.RespeltName;
  elements.enter(word);
  askTypes(s, word, writer.inArray);
}

/** The closing tag of an array or object. */
export function closeElement(s: Stream): void {
  const call = s.call;
  if (!call.hasElements || !call.elements.isInnermost(call.word)) {
    failCall(s, Problem.UnexpectedText);
    return;
  }
  call.elements.leave();
  call.writer.close();
  call.afterValue();
  consume(s, s.pos);
}

/** The closing tag of a leaf must be its own. */
export function checkElement(s: Stream): void {
  if (s.call.elements.isInnermost(s.call.word)) return;
  if (s.call.value.isPairing) resumeValue(s);
  else failCall(s, Problem.UnexpectedText);
}
