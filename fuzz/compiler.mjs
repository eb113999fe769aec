// A damaged format is refused by the name of a field, or else gives a parser that keeps its guarantees.
import assert from "node:assert/strict";
import { corpus, tokensOf } from "./corpus.mjs";
import { checkOutput, makeOutput } from "./engine.mjs";
import { createParser } from "./product.mjs";

const ODD_VALUES = [
  null,
  0,
  true,
  "",
  " ",
  "\n",
  "{",
  "a",
  "🌱",
  "{name}",
  "{key}",
  "{id}",
  "{skip}",
  "{bare-name}",
  [],
  {},
];
const PLACES = ["anywhere", "segment", "line", "bare", "bare-segment", "bare-output", "fence", "header", "message"];

/** Every `[holder, key]` in a value. */
const slotsIn = (value) =>
  typeof value === "object" && value !== null
    ? Object.keys(value).flatMap((key) => [[value, key], ...slotsIn(value[key])])
    : [];

function markupOf({ format: { sample, specialTokens, aliases, name, ...markup } }) {
  return structuredClone(markup);
}

function damage(random, format) {
  const slots = slotsIn(format);
  if (slots.length === 0) return;
  const [holder, key] = random.pick(slots);
  const donors = slotsIn(random.oneIn(2) ? structuredClone(format) : markupOf(random.pick(corpus)));
  const [donor, donorKey] = random.pick(donors);
  const sameKey = donors.filter(([, each]) => each === key);
  random.pick([
    () => (Array.isArray(holder) ? holder.splice(key, 1) : delete holder[key]),
    () => Object.assign(holder, { [key]: structuredClone(random.pick(ODD_VALUES)) }),
    () => Object.assign(holder, { [key]: donor[donorKey] }),
    () => Object.assign(holder, { [key]: sameKey.length > 0 ? random.pick(sameKey)[0][key] : [holder[key]] }),
    () => Object.assign(holder, { [key]: { [random.pick(["optional", "missable"])]: holder[key] } }),
    () =>
      Array.isArray(holder) ? holder.push(donor[donorKey]) : Object.assign(holder, { [donorKey]: donor[donorKey] }),
    () => Array.isArray(format.calls) && format.calls.push(...markupOf(random.pick(corpus)).calls),
    () =>
      Array.isArray(format.calls) && Object.assign(Object(random.pick(format.calls)), { where: random.pick(PLACES) }),
  ])();
}

export const compiler = {
  make(random) {
    const entry = random.pick(corpus);
    const format = markupOf(entry);
    for (let count = 1 + random.below(2); count > 0; count--) damage(random, format);
    const sample = makeOutput(random, { ...entry, tokens: [...entry.tokens, ...tokensOf(format)] });
    sample.options.format = JSON.parse(JSON.stringify(format));
    return sample;
  },
  check(sample, random) {
    try {
      createParser(sample.options).dispose();
    } catch (error) {
      if (error.code !== "invalid-format") throw error;
      assert.match(error.message, /^format\.\w/);
      return;
    }
    checkOutput(sample, random);
  },
};
