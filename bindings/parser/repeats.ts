/** Whether a call gives an argument, its name or its arguments twice, with different values. */
import { MemberRole } from "../../assembly/abi/edges.js";
import { tryParse } from "../shared/json.js";

/** A call object's member that is not in the arguments, and where its text starts in the call's raw rest. */
export interface LeftOut {
  role: MemberRole;
  at: number;
}

/** The members in an object's text, which lacks its braces, with no whitespace outside their strings. */
function membersOf(text: string): [key: string, value: string][] {
  const members: [string, string][] = [];
  let key = "";
  let piece = "";
  let depth = 0;
  for (let at = 0; at <= text.length; at++) {
    const character = text[at] ?? ",";
    if (character === '"' || character === "'") {
      const start = at;
      while (++at < text.length && text[at] !== character) if (text[at] === "\\") at++;
      piece += text.slice(start, at + 1);
    } else if (depth === 0 && (character === ":" || character === ",")) {
      if (character === "," && key) members.push([key, piece]);
      key = character === ":" ? piece : "";
      piece = "";
    } else if (character > " ") {
      piece += character;
      depth += Number("{[(".includes(character)) - Number("}])".includes(character));
    }
  }
  return members;
}

/** `open` is the arguments' JSON without its last brace. */
export function repeatsArgument(open: string): boolean {
  const values = new Map<string, string>();
  return membersOf(open.slice(1)).some(
    ([key, value]) => value !== (values.get(key) ?? values.set(key, value).get(key)),
  );
}

interface Given {
  name: string;
  /** Undefined where they were not kept. */
  arguments: string | undefined;
  isListed(name: string): boolean;
}

export function repeatsMember(leftOut: readonly LeftOut[], raw: string, given: Given): boolean {
  return leftOut.some(({ role, at }, index) => {
    const value = membersOf(raw.slice(at, leftOut[index + 1]?.at))[0]?.[1] ?? "";
    if (role === MemberRole.Arguments || (role === MemberRole.ArgumentsAlias && value.startsWith("{")))
      return value !== given.arguments;
    const name = tryParse(value);
    const isAlias = role === MemberRole.NameAlias && typeof name === "string" && given.isListed(name);
    return (role === MemberRole.Name || isAlias) && name !== given.name;
  });
}
