/** Values written out as Python and Gemma literals, and the schema that describes one. */

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export function typeOf(value) {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

export function schemaOf(value) {
  if (Array.isArray(value)) return { type: "array", items: value.length > 0 ? schemaOf(value[0]) : {} };
  if (!isObject(value)) return { type: typeOf(value) };
  const properties = Object.entries(value).map(([key, member]) => [key, schemaOf(member)]);
  return { type: "object", properties: Object.fromEntries(properties) };
}

export const members = (object, write, separator = "") =>
  Object.entries(object)
    .map(([key, value]) => write(key, value))
    .join(separator);

function pythonCharacter(character) {
  const escaped = { "\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t" }[character];
  return escaped ?? (character < " " ? `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}` : character);
}

/** As Python's `repr` writes it. */
export function python(value) {
  if (typeof value === "string") return `'${[...value].map(pythonCharacter).join("")}'`;
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  if (isObject(value)) return `{${members(value, (key, member) => `${python(key)}: ${python(member)}`, ", ")}}`;
  return { true: "True", false: "False", null: "None" }[value] ?? String(value);
}

export function gemma(value, quote, nothing) {
  const write = (member) => gemma(member, quote, nothing);
  if (typeof value === "string") return quote + value + quote;
  if (Array.isArray(value)) return `[${value.map(write).join(",")}]`;
  if (isObject(value)) return `{${members(value, (key, member) => `${key}:${write(member)}`, ",")}}`;
  return String(value ?? nothing);
}
