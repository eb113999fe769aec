/**
 * Writes random texts that a GBNF grammar allows. Wherever the grammar leaves it free, it tries to spell one of its
 * `temptations`, such as a marker, which a model with random weights would never hit upon.
 */

const LEXEME = /"(?:[^"\\]|\\.)*"|\[(?:[^\]\\]|\\.)*\]|\{\d+(?:,\d*)?\}|[a-z][a-z\d-]*|[()|*+?]/gs;
const STRAY = [..."az AZ09\n\t\r\\\"'`<>/|{}[](),:;=.&-_é語｜😀"];

const decoded = (text) =>
  text.replace(/\\(u[\da-f]{4}|.)/gs, (_, code) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : ({ n: "\n", t: "\t" }[code] ?? code),
  );

function classOf(lexeme) {
  const negated = lexeme[1] === "^";
  const ranges = [...lexeme.slice(negated ? 2 : 1, -1).matchAll(/(\\u....|\\.|.)(?:-(\\u....|\\.|.))?/gsu)].map(
    ([, from, to = from]) => [from, to].map((end) => decoded(end).codePointAt(0)),
  );
  const has = (character) =>
    ranges.some(([from, to]) => character.codePointAt(0) >= from && character.codePointAt(0) <= to) !== negated;
  return { has, members: [...STRAY, ...ranges.flat().map((code) => String.fromCodePoint(code))].filter(has) };
}

function countsOf(lexeme) {
  const [least, most = least] =
    { "*": ["0", ""], "+": ["1", ""], "?": ["0", "1"] }[lexeme] ?? lexeme.slice(1, -1).split(",");
  return { least: Number(least), most: most === "" ? Infinity : Number(most) };
}

/** A node is `{ text }`, `{ has, members }`, `{ rule }`, `{ repeated, least, most }` or `{ options }` of sequences. */
function readChoice(lexemes) {
  const options = [[]];
  for (let lexeme = lexemes.pop(); lexeme && lexeme !== ")"; lexeme = lexemes.pop()) {
    const items = options.at(-1);
    if (lexeme === "|") options.push([]);
    else if (lexeme === "(") items.push(readChoice(lexemes));
    else if (lexeme[0] === '"') items.push({ text: decoded(lexeme.slice(1, -1)) });
    else if (lexeme[0] === "[") items.push(classOf(lexeme));
    else if (/^[a-z]/.test(lexeme)) items.push({ rule: lexeme });
    else items.push({ repeated: items.pop(), ...countsOf(lexeme) });
  }
  return { options };
}

export class Walker {
  constructor(grammar) {
    const lines = grammar.trimEnd().split("\n");
    this.rules = new Map(
      lines.map((line) => [line.split(" ", 1)[0], readChoice(line.slice(line.indexOf("::=")).match(LEXEME).reverse())]),
    );
    // The fewest rules on a way to each rule's end, which is how a walk comes to an end.
    this.depths = new Map();
    for (let changed = true; changed; ) {
      changed = false;
      for (const [name, node] of this.rules) {
        const depth = 1 + this.depth([node]);
        if (depth >= this.depth([{ rule: name }])) continue;
        this.depths.set(name, depth);
        changed = true;
      }
    }
  }

  depth(items) {
    const depthOf = (node) => {
      if (node.rule) return this.depths.get(node.rule) ?? Infinity;
      if (node.options) return Math.min(...node.options.map((option) => this.depth(option)));
      return node.least > 0 ? depthOf(node.repeated) : 0;
    };
    return Math.max(0, ...items.map(depthOf));
  }

  /** `below(n)` gives a whole number below `n`. Returns the text, and its free text before the last call, if it has one. */
  walk(below, temptations) {
    const pick = (list) => list[below(list.length)];
    const stack = [{ rule: "root" }];
    let [output, wanted, beforeCalls] = ["", [], undefined];
    // The text outside calls so far, and the stack's height below the calls that are being written.
    let [outside, floor] = ["", undefined];
    const write = (text) => {
      output += text;
      if (floor === undefined) outside += text;
      wanted = wanted[0] === text ? wanted.slice(1) : [];
    };
    const startsAsWanted = ([first]) => wanted[0] && (first?.has?.(wanted[0]) || first?.text === wanted[0]);
    const isFreeText = ({ options }) => options.some(([first, next]) => first?.members?.length > 20 && next?.rule);

    for (let steps = 0; stack.length > 0; steps++) {
      if (stack.length <= floor) floor = undefined;
      const node = stack.pop();
      const mustEnd = steps > 3000;
      if (floor === undefined && /^(call|tool)-/.test(node.rule)) [beforeCalls, floor] = [outside, stack.length];
      if (node.rule) stack.push(this.rules.get(node.rule));
      else if (node.has) write(startsAsWanted([node]) ? wanted[0] : pick(node.members));
      else if (node.repeated) {
        const extra = mustEnd ? 0 : node.most < 30 && below(12) === 0 ? node.most : below(3);
        stack.push(...Array(Math.min(node.least + extra, node.most)).fill(node.repeated));
      } else if (node.options) {
        if (wanted.length === 0 && isFreeText(node) && below(2)) wanted = [...pick(temptations)];
        const option = mustEnd
          ? node.options.reduce((best, each) => (this.depth(each) < this.depth(best) ? each : best))
          : (node.options.find(startsAsWanted) ?? pick(node.options));
        stack.push(...option.toReversed());
      } else write(node.text);
    }
    return { output, beforeCalls };
  }
}
