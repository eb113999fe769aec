// Checks that no input character is lost or sent twice.
import assert from "node:assert/strict";

const FIRST_TRACER = 0xe000;
const TRACERS = /[\ue000-\ue0ff]/g;

/** Scatters characters that occur nowhere else, so that each can be followed. */
export function withTracers(random, input) {
  let text = input;
  for (let count = random.pick([0, 1, 2, 5]); count > 0; count--) {
    const at = random.below(text.length + 1);
    text = text.slice(0, at) + String.fromCharCode(FIRST_TRACER + count) + text.slice(at);
  }
  return text;
}

/** `raw` is one unbroken span, so it also holds a name that a call object gives after its faulty arguments. */
const nameOutsideRaw = ({ name, raw = "" }) => (/,.*/s.exec(raw)?.[0].includes(name) ? "" : name);

export function checkAccounting(input, segments, { format, skips, droppable }, options) {
  const written = input.match(TRACERS) ?? [];
  const given = segments
    .flatMap((each) => [
      each.text,
      format.nameIsId ? each.id : [nameOutsideRaw(each), each.id],
      each.arguments,
      each.raw,
    ])
    .join("")
    .match(TRACERS);
  assert.equal(new Set(given).size, given?.length ?? 0, "a character came out twice");
  if (options.textAfterCalls === "drop") return;
  if (!skips) assert.deepEqual(given ?? [], written, "a character was lost or moved");
  if (!format.messages && segments.every(({ type }) => type !== "tool-call")) {
    const output = segments.map(({ text }) => text).join("");
    const whole = input.toWellFormed();
    if (output !== whole && !leavesOnly(droppable, whole, output))
      assert.fail(`text that is no markup was lost: ${JSON.stringify(output)}`);
  }
}

/** Whether `output` is `input` without some markers and whitespace. */
function leavesOnly(markers, input, output) {
  const pending = [[0, 0]];
  const seen = new Set();
  while (pending.length > 0) {
    const [read, given] = pending.pop();
    if (read === input.length && given === output.length) return true;
    if (read === input.length || output.length - given > input.length - read) continue;
    if (seen.size === seen.add(read * 65536 + given).size) continue;
    if (" \t\r\n".includes(input[read])) pending.push([read + 1, given]);
    for (const marker of markers) if (input.startsWith(marker, read)) pending.push([read + marker.length, given]);
    if (input[read] === output[given]) pending.push([read + 1, given + 1]);
  }
  return false;
}
