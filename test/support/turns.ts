/** Random turns that a format can write: reasoning, text and calls whose strings quote the format's own markup. */

import fc from "fast-check";
import { isObject, schemaOf } from "./literals.js";

const identifier = fc.stringMatching(/^[a-z_][a-zA-Z0-9_]{0,6}$/);
const toolName = fc.stringMatching(/^[a-z]{1,5}([_.-][a-zA-Z]{1,4})?$/);
const prose = fc
  .array(fc.constantFrom("tide", "Łódź", "東口", "🌊", "a < b", "[1]", "{x}", '"so"', "one\n\ntwo", "\\"), {
    maxLength: 4,
  })
  .map((words) => ["The", ...words, "end."].join(" "));

const awkward = [
  "",
  " ",
  "\n",
  "\r\n",
  "\t",
  '"',
  "'",
  "\\",
  "\\n",
  "{",
  "}",
  "]",
  ")",
  ",",
  "<",
  "</",
  "&amp;",
  "```",
];
const lookalikes = ["007", "20", "null", "true", "None", "[1]", '{"a": 1}'];

/** Every tag in a turn of this format. `city` is no key of a random call, so its tag never starts a parameter. */
function markersOf(writer) {
  const turn = { reasoning: writer.reasons ? "R" : "", text: "T", calls: [{ name: "f", args: { city: "V" } }] };
  const written = writer.write(turn).replaceAll(writer.reserved ?? "\0", "");
  return [...new Set(written.match(/<\|(open|close)\|>.*?<\|sep\|>|<[^<>]+>|\[\/?[A-Z_]+\]|\[e~\[|>>>/g))];
}

function strings(writer) {
  // Outside quotes, a closer is data only if what follows it is not markup.
  const quoted = writer.values === "json" || writer.values === "python";
  const markers = markersOf(writer).map((marker) => (quoted ? marker : `${marker} x`));
  const piece = fc.oneof(
    fc.constantFrom(...awkward),
    fc.constantFrom(...lookalikes),
    fc.constantFrom(...markers),
    fc.string({ unit: "binary", maxLength: 3 }),
    fc.string({ unit: "binary-ascii", maxLength: 3 }),
  );
  return fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(""));
}

/** Elements cannot write null, and one schema types all the items of an array. */
function asElements(value) {
  if (Array.isArray(value)) {
    const items = value.map(asElements);
    const shape = (item) => JSON.stringify(schemaOf(item));
    return items.filter((item) => shape(item) === shape(items[0]));
  }
  if (!isObject(value)) return value ?? false;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, asElements(member)]));
}

function argumentObjects(writer) {
  const string = strings(writer);
  const number = fc.oneof(fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true })).map((n) => n + 0);
  const bareKey = identifier.filter((key) => key !== "city");
  const innerKey = writer.values === "delimited" || writer.values === "elements" ? bareKey : string;
  const dictionary = (key, value) => fc.dictionary(key, value, { maxKeys: 3, noNullPrototype: true });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      { arbitrary: string, weight: 3 },
      fc.oneof(number, fc.constantFrom(true, false, null)),
      fc.array(tie("value"), { maxLength: 3 }),
      dictionary(innerKey, tie("value")),
    ),
  }));
  const objects = dictionary(writer.values === "json" ? string : bareKey, value);
  return writer.values === "elements" ? objects.map(asElements) : objects;
}

export function turns(writer) {
  // An opener in one bare value pairs with a closer in a later one, so only one value of a turn quotes markup.
  const markers = writer.values === "json" || writer.values === "python" ? [] : markersOf(writer);
  const quotesTwice = (calls) => {
    const values = calls.flatMap(({ args }) => Object.values(args).map((value) => JSON.stringify(value)));
    return (
      values.filter((value) => markers.some((marker) => value.includes(JSON.stringify(marker).slice(1, -1)))).length > 1
    );
  };
  const call = fc.record({ name: toolName, args: argumentObjects(writer) });
  return fc.record({
    reasoning: writer.reasons ? fc.oneof(fc.constant(""), prose) : fc.constant(""),
    text: fc.oneof(fc.constant(""), prose),
    // Each call has a tool of its own, so that one schema describes it.
    calls: fc
      .array(call, { minLength: 1, maxLength: 3 })
      .filter((calls) => !quotesTwice(calls))
      .map((calls) => calls.map(({ name, args }, index) => ({ name: name + index, args }))),
  });
}
