/** From a name as the model wrote it to the name that it meant. */
import type { Format, NameAffix } from "../format/types.js";
import { allTools, findTool, type Tools } from "../tools/definitions.js";

export function withoutAffixes(written: string, affixes: readonly NameAffix[]): string {
  const affix = affixes.find(({ prefix = "" }) => written.startsWith(prefix));
  const name = written.slice(affix?.prefix?.length ?? 0);
  const at = affix?.counter === undefined ? -1 : name.lastIndexOf(affix.counter);
  return at > 0 && /^\d+$/.test(name.slice(at + (affix?.counter?.length ?? 0))) ? name.slice(0, at) : name;
}

/** The one listed name that `written` spells with one of the format's `nameSlips` or `nameTails`, if there is just one. */
export function respeltName(
  written: string,
  tools: Tools,
  { nameSlips = [], nameAffixes = [], nameTails = [] }: Format,
): string | undefined {
  const plain = withoutAffixes(written, nameAffixes);
  const heads = nameTails.flatMap((tail) => (plain.endsWith(tail) ? plain.slice(0, -tail.length) : []));
  const head = heads.find((name) => findTool(tools, name));
  if (head) return head;
  const half = written.slice(0, written.length >> 1);
  if (nameSlips.includes("doubled") && written === `${half}.${half}` && findTool(tools, half)) return half;
  if (!nameSlips.includes("unpunctuated")) return undefined;
  const fits = allTools(tools).filter(({ ownName }) =>
    nameAffixes.some(({ prefix = "", counter = "" }) => spellsWithCounter(written, prefix + ownName + counter)),
  );
  return fits.length === 1 ? fits[0]?.ownName : undefined;
}

/** Whether `written` is `whole` less some punctuation, and then a number: `functionsrun4` for `functions.run:`. */
function spellsWithCounter(written: string, whole: string): boolean {
  let at = 0;
  for (const character of whole) {
    if (written.startsWith(character, at)) at += character.length;
    else if (!".:_".includes(character)) return false;
  }
  return /^\d+$/.test(written.slice(at));
}
