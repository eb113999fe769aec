/** Keeps untrusted text from driving a terminal or reordering what it shows. */

const controls = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** For text that must stay on one line. */
export function escapeLine(text: string): string {
  return text.replace(controls, unicodeEscape);
}

/** For text whose line feeds and tabs are layout. */
export function escapeText(text: string): string {
  return text.replace(controls, (control) => (control === "\n" || control === "\t" ? control : unicodeEscape(control)));
}

/** `JSON.stringify` leaves C1 and bidi controls raw. They stand only in strings, where an escape means the same. */
export function printableJson(value: unknown, indent?: number): string {
  return `${escapeText(JSON.stringify(value, null, indent))}\n`;
}
