// Random edits to an output, most of them with its own markup.
const SYNTAX = [
  ..."{}[](),:;=\"'\\`<>|/ \t\n\r-+.0eE\0",
  ...["\n\n", "```", "\n```\n", "```json\n", "~~~\n", '"""', "'''", '\\"', "\\u00e9", "\\ud83d", "\\ude00", "\\u12"],
  ...[
    "\\x4",
    "\\U0001F331",
    "\\0",
    "true",
    "false",
    "null",
    "True",
    "None",
    "1.5e3",
    "-0",
    "007",
    '{"a": 1}',
    "[1, 2]",
  ],
  ...['"name"', '"arguments"', '"name": "f", ', '"arguments": ', '"{\\"a\\": 1}"', "&amp;", "é", "語", "🌱", "\ud83c"],
  ...["\udf31", "\ufeff", "\ufffd", "\uffff", "__proto__", "item"],
  ...[
    '"args": ',
    '"input": ',
    '"tool": "get_weather", ',
    '"description": "a", ',
    '"id": "c1", ',
    '"type": "function", ',
  ],
  ...[', "city": "Oslo"', ', "key": [1]', ", city=", ",key:", "(1, 2)", "input", "</other>", "[]", "```tool_call\n"],
  ...["``", "\n  ```\n", "> ", "</city>", "<city>", "/>", "C:\\", "\\b", "<s>", '"index": 0, ', '"type": "a", '],
];

/** Applies a few random edits. `tokens` are the markup that the input's grammar knows; `others` are like inputs. */
export function mutate(random, input, tokens, others) {
  let text = input;
  const place = () => {
    const at = random.below(text.length + 1);
    // Faults gather at the edges of markers.
    const edge = random.oneIn(2) ? text.slice(at).search(/(?<=[>}\]"\n,:])|[<{["\n]/) : 0;
    return at + Math.max(edge, 0);
  };
  const replace = (at, count, piece) => {
    text = text.slice(0, at) + piece + text.slice(at + count);
  };
  const replaceToken = (piece) => {
    const token = random.pick(tokens);
    const at = text.indexOf(token, random.oneIn(2) ? 0 : random.below(text.length));
    if (at >= 0) replace(at, token.length, piece);
  };
  const edits = [
    () => replace(place(), 0, random.pick(tokens)),
    () => replace(place(), 0, random.pick(tokens)),
    () => replace(place(), 0, random.pick(SYNTAX)),
    () => replace(place(), 1, random.pick(SYNTAX)),
    () => replace(place(), 0, random.pick(tokens).slice(0, 1 + random.below(8))),
    () => replace(place(), 1 + random.below(random.pick([1, 4, 40])), ""),
    () => replaceToken(""),
    () => replaceToken(random.pick(tokens)),
    () => replace(place(), text.length, ""),
    () => replace(place(), 0, text.substr(place(), random.below(80))),
    () => replace(place(), 0, random.pick(others).slice(0, random.pick([40, 400]))),
    () =>
      random.oneIn(12) && replace(place(), 0, random.pick(random.pick([SYNTAX, tokens])).repeat(random.below(1200))),
  ];
  for (let count = random.pick([1, 1, 2, 3, 6]); count > 0; count--) random.pick(edits)();
  return text.slice(0, 4000);
}

/** Puts an output where its calls are in doubt: in a thought, a fence or a span, or in another output's value. */
export function placedInDoubt(random, input, others, { reasoning = [] }) {
  const [open, close] = ["open", "close"].map((tag) => reasoning[0]?.[tag].oneOf?.[0] ?? reasoning[0]?.[tag] ?? "");
  const other = random.pick(others);
  const after = random.pick(["", " So.", other]);
  return random
    .pick([
      `${open}Try ${input}${random.pick(["", " no."])}${close}${after}`,
      `${random.pick(["", "So:\n", open])}\`\`\`\n${input}${random.pick(["", "\n```\n"])}${after}`,
      `So \`${input}\`${after}`,
      other.replace(/Oslo|date|hello/, () => input + random.pick(["", input])),
    ])
    .slice(0, 4000);
}
