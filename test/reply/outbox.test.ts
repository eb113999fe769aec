// Replies whose bytes are copied at once take turns with one slab.
import { expect, test } from "vitest";
import { Outbox } from "../../bindings/reply/outbox.ts";

const textOf = (bytes) => new TextDecoder().decode(bytes);

function sendAndRecycle(outbox, text) {
  outbox.addText(text);
  const bytes = outbox.take();
  expect(textOf(bytes)).toBe(text);
  outbox.recycle();
  return bytes.buffer;
}

test("a recycled slab goes to the next reply that recycles, but to none whose taker keeps its bytes", () => {
  const [first, second, keeping] = [new Outbox(), new Outbox(), new Outbox()];
  sendAndRecycle(second, "b");
  const slab = sendAndRecycle(first, "a");
  keeping.addText("c");
  expect(keeping.take().buffer).not.toBe(slab);
  expect(sendAndRecycle(second, "b")).toBe(slab);
});

test("bytes that wait, or were taken and not yet copied, are not written over by another reply", () => {
  const [waiting, taken, other] = [new Outbox(), new Outbox(), new Outbox()];
  for (const outbox of [waiting, taken, other]) sendAndRecycle(outbox, "first");
  waiting.addText("waits");
  waiting.recycle();
  sendAndRecycle(other, "other");
  taken.addText("taken");
  const last = taken.take();
  sendAndRecycle(other, "other");
  expect([waiting.take(), last].map(textOf)).toEqual(["waits", "taken"]);
});
