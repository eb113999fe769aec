// Arguments as nested elements. An element is a leaf, an array or an object, as its first content shows: in
// `<tags><item>a</item></tags>`, the `<item>` makes `tags` an array.
import { Problem } from "../abi/outcome";
import { Type } from "../abi/value-types";
import { ElementStack } from "../state/element-stack";
import { Edge } from "../state/graph";
import { Stream } from "../state/stream";
import { consume } from "./held";
import { failCall } from "./lifecycle";
import { askTypes, resumeValue } from "./value";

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

/** In a leaf, another element's closing tag is data, or in a nested one, the end of text mixed with children. */
export function checkElement(s: Stream): void {
  const call = s.call;
  if (call.elements.isInnermost(call.word)) return;
  if (call.writer.depth > 1) failCall(s, Problem.UnexpectedText);
  else resumeValue(s);
}
