// Checks that each span which the core consumed is what the core says it is: a marker of the format, whitespace, a
// call's name or id, or a part of its arguments.
import assert from "node:assert/strict";
import { checkArguments, decodings, scalar, string, word } from "./arguments.mjs";

const FENCES = ["```", "````", "~~~"];
/** Markers that no format lists: those of repairs, and of the forms that every format reads. */
const COMMON_MARKERS = ["\n", ",", ";", "[", "]", ")", "}", "</", ">", ...FENCES, "```json", "```tool_call"];
const LABEL_KEYS = ["id", "type", "index"];
const NAME_KEYS = ["name", "tool", "tool_name", "tool_call", "function"];
const ARGUMENT_KEYS = ["arguments", "parameters", "args", "params", "input"];
const SPACE = /^[ \t\r\n]*$/;

const valuesIn = (value) =>
  typeof value === "object" && value !== null ? [value, ...Object.values(value).flatMap(valuesIn)] : [value];

const factsByFormat = new WeakMap();

/** What the checks need from a format object. */
export function factsOf(format) {
  if (factsByFormat.has(format)) return factsByFormat.get(format);
  const { sample, specialTokens, name, aliases, writes, ...markup } = format;
  const values = valuesIn(markup);
  const texts = values.filter((value) => typeof value === "string");
  const fields = (field) => values.flatMap((value) => value?.[field] ?? []);
  const elements = values.filter((value) => value?.type === "elements");
  const facts = {
    // A name's closing quote is a marker of its own.
    markers: texts
      .flatMap((text) => text.split(/\{(?:name|bare-name|id|key|type|skip)(?:=[^{}\s]+)?\}/))
      .flatMap((text) => [text, ...(/^(["'])(.+)/s.exec(text)?.slice(1) ?? [])]),
    skips: texts.some((text) => text.includes("{skip")),
    statesTypes: texts.some((text) => text.includes("{type")),
    delimiters: fields("quote"),
    labelKeys: [...LABEL_KEYS, ...fields("idKeys")],
    ownKeys: [...NAME_KEYS, ...ARGUMENT_KEYS, ...fields("nameKeys"), ...fields("argumentKeys")],
    affixes: [...fields("prefix"), ...fields("counter")].join(""),
    nameTails: fields("nameTails"),
    rawKeys: values.filter((value) => value?.type === "raw").map(({ key }) => key),
    items: elements.map(({ item }) => item),
    elementClosers: elements
      .flatMap(({ close }) => valuesIn(close).filter((text) => typeof text === "string"))
      .map((text) => text.split("{key}")[0]),
    hasMessages: format.messages !== undefined,
  };
  factsByFormat.set(format, facts);
  return facts;
}

const unquoted = (text) => /^(["'])(.+)\1$/s.exec(text)?.[2] ?? text;
const withEntities = (text) => [text, text.replace(/&(amp|quot);/g, (_, name) => (name === "amp" ? "&" : '"'))];
const trimEnd = (text) => text.replace(/[ \t\r\n]+$/, "");
const tagSpellings = (text) => [trimEnd(text), unquoted(trimEnd(text))].flatMap(withEntities);

/** The spellings of a key in a literal, whose span also holds the punctuation around it. */
function keySpellings(span, { delimiters }) {
  const text = span.replace(/^[ \t\r\n,]*/, "");
  const quoted = /^(["'])(.*)\1$/s.exec(text);
  if (quoted) return decodings(quoted[2]);
  const bare = trimEnd(text.slice(0, -1));
  const delimiter = delimiters.find((each) => bare.startsWith(each));
  return delimiter ? [bare.slice(delimiter.length, -delimiter.length), bare] : [bare];
}

/** A written name may hold the format's affixes, a tail, a counter, or the name twice, and may lack the name's punctuation. */
function spellsName(written, name, { affixes, nameTails }) {
  const tail = nameTails.find((each) => written.endsWith(name + each));
  if (tail) return spellsName(written.slice(0, -tail.length), name, { affixes, nameTails: [] });
  if (written === name || written === `${name}.${name}`) return true;
  const bare = (text) => text.replace(/[._:]/g, "");
  return (
    affixes !== "" &&
    [...bare(written).replace(bare(name), "\0")]
      .filter((each) => !affixes.includes(each) && !/\d/.test(each))
      .join() === "\0"
  );
}

/** Checks the spans that hold nothing of a call. Returns whether this is one. */
function checkPlainMarkup({ entry, text, endsInput }, before, facts, options) {
  const isMarker = (piece) => facts.markers.includes(piece) || COMMON_MARKERS.includes(piece);
  const require = (holds) => assert.ok(holds, `${JSON.stringify(text)} was dropped as ${entry}`);
  // With calls turned off, a call's header opens a message of text.
  const skipsCallNames = facts.hasMessages && options.toolCalls === false;
  if (entry === "Marker")
    require(
      isMarker(text) ||
        isMarker(text.replace(/^<(.*)\/>$/, "</$1>")) ||
        (/^[\n})]/.test(text) && isMarker(text.slice(1))),
    );
  else if (entry === "Whitespace") require(SPACE.test(text));
  else if (entry === "StatedType") require(facts.statesTypes);
  else if (entry === "SkippedWord")
    require(facts.skips || skipsCallNames || before?.text === "</" || FENCES.includes(before?.text));
  else if (entry === "Punctuation")
    require(
      /^([ \t\r\n{}[\](),:="']|\\\n)*$/.test(facts.delimiters.reduce((rest, each) => rest.replaceAll(each, ""), text)),
    );
  else if (entry === "CutMarkup") {
    const piece = text.replace(/^[ \t\r\n]+/, "");
    const isWord = (facts.hasMessages || facts.skips || before?.text === "</") && !/[ \t\r\n]/.test(piece);
    require(
      endsInput &&
        (isWord ||
          [...facts.markers, ...COMMON_MARKERS].some((marker) => marker.startsWith(piece) || marker.startsWith(text))),
    );
  } else return false;
  return true;
}

/** Whether the first of `spans` is a header's word, and the output ended before the next marker was whole. */
function endsCutHeader([word, ...rest]) {
  const follows = ({ entry, from }, at) =>
    (entry === "Whitespace" || entry === "CutMarkup") && from === (rest[at - 1] ?? word).to;
  return ["Name", "SkippedWord"].includes(word.entry) && rest.every(follows) && rest.at(-1)?.endsInput;
}

/** `spans` were consumed after the last call, up to the end of `call`; with no call, up to the end of the output. */
export function checkConsumed(spans, call, input, facts, options) {
  const atoms = [];
  let isNamed = false;
  let memberKey = [];
  spans.forEach((span, at) => {
    const before = spans[at - 1];
    if (facts.hasMessages && !call && endsCutHeader(spans.slice(at))) return;
    if (checkPlainMarkup(span, before, facts, options)) return;
    const { entry, text } = span;
    const require = (holds) => assert.ok(holds, `${JSON.stringify(text)} was dropped as ${entry ?? "nothing at all"}`);
    require(call);
    const isLabel = memberKey.some((key) => facts.labelKeys.includes(key));
    const namesCall = (spellings) => spellings.some((each) => spellsName(each.toWellFormed(), call.name, facts));
    if (entry === "MemberKey") {
      memberKey = keySpellings(text, facts);
      const isOwn = memberKey.some((key) => facts.ownKeys.includes(key) || facts.labelKeys.includes(key));
      isNamed ||= namesCall(memberKey);
      atoms.push(word(memberKey, isOwn || namesCall(memberKey) || memberKey[0] === ""));
    } else if (entry === "Name" || entry === "SkippedMember" || entry === "Id") {
      const names = namesCall([...decodings(text), ...tagSpellings(text)]);
      isNamed ||= names;
      require(names || isLabel || (entry === "Id" && call.id === text));
    } else if (entry === "Key") {
      const spellings = keySpellings(text, facts);
      atoms.push(word(spellings, spellings[0] === ""));
    } else if (entry === "TagKey") {
      const spellings = tagSpellings(text);
      const closesElement = facts.elementClosers.includes(before?.text);
      if (!closesElement)
        atoms.push(
          word(
            spellings,
            spellings.some((key) => facts.items.includes(key)),
          ),
        );
    } else if (entry === "Scalar") {
      // `null` stands for no arguments.
      const isFirst = atoms.every(({ optional }) => optional) || memberKey.some((key) => facts.ownKeys.includes(key));
      for (const each of text.match(/[^ \t\r\n,:=]+/g)) atoms.push(scalar(each, isFirst && /^(null|None)$/.test(each)));
    } else if (entry === "Escaped") atoms.push(string(decodings(text)));
    else if (entry === "Verbatim") atoms.push(word([text]));
    else require(false);
  });
  if (!call) return;
  // A name that follows the fault is read again as the call's rest, which may end at a marker before or inside it.
  const reread = call.status === "malformed" && call.raw ? input.slice(input.indexOf(call.raw)) : call.raw;
  assert.ok(isNamed || reread?.includes(call.name), `the name ${JSON.stringify(call.name)} was not written`);
  checkArguments([word(facts.rawKeys, true), ...atoms], call);
}
