/**
 * Matches a schema's `pattern` in a bounded number of steps. `RegExp` backtracks, and can take for ever on `(a+)+$`. So
 * it tests only single characters here, and each part of a pattern maps all the places where it may start to all those
 * where it may end.
 */
import { CannotTell, type Steps } from "./steps.js";

type Places = ReadonlySet<number>;
type Part = (starts: Places, text: string, steps: Steps) => Places;

/** A group's opener, a repeat, a class, an escape, or any other character. */
const TOKEN =
  /\((?:\?(?:[:=!]|<[=!]|<\w+>))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|\[(?:\\.|[^\]\\])*\]|\\(?:[pPu]\{[\w=]+\}|u[dD][89abAB]\w\w\\u\w{4}|u\w{4}|x\w\w|c\w|.)|./gsu;
const LONGEST_PATTERN = 4096;
const STEPS_FOR_A_TOKEN = 20;

/** One character, or an anchor such as `^`. Patterns are written both with and without Unicode's stricter escapes. */
function atom(source: string): Part {
  if (/^\\[1-9k]/.test(source)) throw new CannotTell();
  let single: RegExp;
  try {
    single = new RegExp(source, "uy");
  } catch {
    single = new RegExp(source, "y");
  }
  return (starts, text, steps) => {
    steps.spend(1 + starts.size);
    const ends = new Set<number>();
    for (const start of starts) {
      single.lastIndex = start;
      if (single.test(text)) ends.add(single.lastIndex);
    }
    return ends;
  };
}

function repeated(part: Part, repeat: string): Part {
  const [, from, comma, to] = /^\{(\d+)(,?)(\d*)/.exec(repeat) ?? [];
  const least = Number(from ?? (repeat[0] === "+" ? 1 : 0));
  const most = repeat[0] === "?" ? 1 : from && !comma ? least : Number(to || Infinity);
  return (starts, text, steps) => {
    let latest = starts;
    for (let count = 0; count < least && latest.size > 0; count++) latest = part(latest, text, steps);
    const ends = new Set(latest);
    // A place that fewer repeats have reached has been followed already.
    for (let count = least; count < most && latest.size > 0; count++) {
      const fresh = new Set<number>();
      for (const end of part(latest, text, steps)) if (!ends.has(end)) fresh.add(end);
      for (const end of fresh) ends.add(end);
      latest = fresh;
    }
    return ends;
  };
}

function everyPlace(text: string, steps: Steps): Places {
  steps.spend(text.length);
  const places = new Set([0]);
  let at = 0;
  for (const character of text) {
    at += character.length;
    places.add(at);
  }
  return places;
}

/** `opener` is one of `(?=`, `(?!`, `(?<=` and `(?<!`. */
const lookaround =
  (part: Part, opener: string): Part =>
  (starts, text, steps) => {
    const behind = opener.includes("<") ? part(everyPlace(text, steps), text, steps) : undefined;
    const matches = (at: number) => behind?.has(at) ?? part(new Set([at]), text, steps).size > 0;
    return new Set([...starts].filter((at) => matches(at) === opener.endsWith("=")));
  };

/** Takes tokens off the end of `tokens`, which are in reverse, up to the closer of the group that they stand in. */
function group(tokens: string[]): Part {
  let parts: Part[] = [];
  const options = [parts];
  for (let token = tokens.pop(); token !== undefined && token !== ")"; token = tokens.pop()) {
    if (token === "|") {
      parts = [];
      options.push(parts);
    } else if (token[0] === "(") parts.push(/[=!]$/.test(token) ? lookaround(group(tokens), token) : group(tokens));
    else if (/^([*+?]|\{\d)/.test(token)) parts.push(repeated(parts.pop() ?? atom(token), token));
    else parts.push(atom(token));
  }
  return (starts, text, steps) => {
    steps.spend(options.length * (1 + starts.size));
    return new Set(options.flatMap((each) => [...each.reduce((places, part) => part(places, text, steps), starts)]));
  };
}

/** Gives a test of whether the pattern matches anywhere in a text. Both throw for what they cannot tell. */
export function compilePattern(source: string, steps: Steps): (text: string) => boolean {
  if (source.length > LONGEST_PATTERN) throw new CannotTell();
  const tokens = source.match(TOKEN) ?? [];
  steps.spend(source.length + tokens.length * STEPS_FOR_A_TOKEN);
  const isAnchored = source[0] === "^" && !tokens.some((token) => token === "|");
  const whole = group(tokens.reverse());
  return (text) => whole(isAnchored ? new Set([0]) : everyPlace(text, steps), text, steps).size > 0;
}
