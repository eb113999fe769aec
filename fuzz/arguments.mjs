// Checks that a call's arguments hold just the keys and values that were written. It decodes the input by itself.
//
// Both sides are reduced to atoms: each key, string, number and keyword, in order, with no punctuation.
import assert from "node:assert/strict";

const SIMPLE = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f", '"': '"', "\\": "\\" };
const PYTHON = { a: "\x07", v: "\v", "'": "'", "\n": "" };
const ESCAPE = /\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([0-7]{1,3})|(.))/gs;

function decode(text, extra, python) {
  return text.replace(ESCAPE, (whole, unit, byte, point, octal, letter) => {
    if (unit) return String.fromCharCode(Number.parseInt(unit, 16));
    if (letter !== undefined) return SIMPLE[letter] ?? extra[letter] ?? whole;
    return python
      ? String.fromCodePoint(octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? point, 16))
      : whole;
  });
}

/** What string content means in JSON between either quote, and in Python with and without `\/`. */
export const decodings = (text) =>
  text.includes("\\")
    ? [
        decode(text, { "/": "/" }, false),
        decode(text, { "/": "/", "'": "'" }, false),
        decode(text, PYTHON, true),
        decode(text, { ...PYTHON, "/": "/" }, true),
      ]
    : [text];

const KEYWORDS = { True: "true", False: "false", None: "null" };
const asJson = (scalar) =>
  KEYWORDS[scalar] ??
  scalar
    .replace(/^\+/, "")
    .replace(/(?<!\d)\./, "0.")
    .replace(/\.(?!\d)/, ".0");

/** An atom of the input. It may stand in the arguments as any of `spellings`; an `optional` one may be absent. */
export const word = (spellings, optional = false) => ({ spellings, optional });
export const scalar = (text, optional = false) => word([text, asJson(text)], optional);
/** A string, which may also hold a literal that stands in the arguments in its place. */
export const string = (spellings) => ({ spellings, optional: spellings.includes(""), mayBeLiteral: true });

const LEXEME =
  /"""((?:\\.|[^\\])*?)(?:"""|$)|'''((?:\\.|[^\\])*?)(?:'''|$)|"((?:\\.?|[^"\\])*)"?|'((?:\\.?|[^'\\])*)'?|([^ \t\r\n{}[\](),:"']+)/gs;

function atomsInLiteral(text, mayUnwrap) {
  const atoms = [...text.matchAll(LEXEME)].map((match) =>
    match[5]
      ? scalar(match[5], text.trim() === match[5] && /^(null|None)$/.test(match[5]))
      : string(decodings(match[1] ?? match[2] ?? match[3] ?? match[4])),
  );
  return mayUnwrap ? withoutWrapper(atoms) : atoms;
}

/** Lets the first key be absent, if it is one that only wraps the others. */
function withoutWrapper(atoms) {
  const first = atoms.findIndex(({ optional }) => !optional);
  const wraps = /^(arguments|input|properties)$/.test(atoms[first]?.spellings[0]);
  return wraps ? atoms.with(first, { ...atoms[first], optional: true }) : atoms;
}

/** The places in `given` that `atoms` can reach from any of `starts`. */
function reach(atoms, given, starts, mayUnwrap) {
  let places = starts;
  for (const { spellings, optional, mayBeLiteral } of atoms) {
    const next = new Set(optional ? places : []);
    for (const place of places) if (spellings.includes(given[place])) next.add(place + 1);
    for (const text of mayBeLiteral ? new Set(spellings) : []) {
      if (!/^[ \t\r\n]*([-+.\d[{("'tfnTFN]|$)/.test(text)) continue;
      for (const place of reach(atomsInLiteral(text, mayUnwrap), given, places, mayUnwrap)) next.add(place);
    }
    places = next;
  }
  return places;
}

const JSON_LEXEME = /"((?:\\.|[^"\\])*)("?)|[^{}[\],:"]+|./gs;

/** The atoms of arguments, which must be JSON as far as they go. */
function atomsGiven(json) {
  const atoms = [];
  const closers = [];
  let ending = "";
  for (const [lexeme, content, quote] of json.matchAll(JSON_LEXEME)) {
    if (lexeme === "{" || lexeme === "[") closers.push(lexeme === "{" ? "}" : "]");
    else if (lexeme === "}" || lexeme === "]") closers.pop();
    else if (content) atoms.push(JSON.parse(`"${content}"`));
    else if (!/^[,:"]/.test(lexeme)) atoms.push(lexeme);
    ending = quote === "" ? '"' : "";
  }
  JSON.parse(json + ending + closers.reverse().join(""));
  return atoms;
}

export function checkArguments(atoms, { arguments: json, status, repairs = [] }) {
  const given = atomsGiven(json);
  // Only a complete call names its repairs.
  const mayUnwrap = status !== "complete" || repairs.includes("wrapped-arguments");
  const places = reach(mayUnwrap ? withoutWrapper(atoms) : atoms, given, new Set([0]), mayUnwrap);
  assert.ok(
    places.has(given.length),
    `${json} does not hold what was written: ${JSON.stringify(atoms.map(({ spellings }) => spellings[0]))}`,
  );
}
