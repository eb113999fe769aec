/** Tools and calls that the tests of grammars share. */

const object = (properties, ...required) => ({ type: "object", properties, required });

export const tools = [
  {
    name: "get_weather",
    parameters: object({ city: { type: "string" }, days: { type: "integer" }, unit: { enum: ["C", "F"] } }, "city"),
  },
  {
    name: "write_note",
    parameters: {
      ...object(
        {
          title: { type: "string" },
          ratio: { type: "number" },
          pinned: { type: "boolean" },
          meta: { $ref: "#/$defs/meta" },
        },
        "title",
      ),
      $defs: { meta: object({ tags: { type: "array", items: { type: "string" } }, level: { type: "integer" } }) },
    },
  },
  { name: "ping", parameters: object({}) },
];

/** Stored formats that have no calls, or none that is read without a repair. */
export const UNWRITABLE = ["unknown-start.json", "late-headers-and-answers.json"];

export const weather = { name: "get_weather", arguments: { city: "Oslo", days: 3 } };
export const note = {
  name: "write_note",
  arguments: {
    title: 'if a < b:\n  "é語" <中> </p>',
    ratio: -1.5,
    pinned: true,
    meta: { tags: ["red", "it's"], level: 7 },
  },
};

/** A turn as a server gives it, without the token that it stopped at. */
export function withoutEndOfTurn(turn, { endOfTurn = [] }) {
  const token = endOfTurn.find((each) => turn.trimEnd().endsWith(each));
  return token ? turn.trimEnd().slice(0, -token.length) : turn;
}
