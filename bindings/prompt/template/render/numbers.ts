/**
 * Keeps what `JSON.parse` would lose of a past call: the last digits of the id `12345678901234567890`, the fraction of
 * `2.0`, and the place of the key `"2"`. The template gets a stand-in for each, which is swapped back in the prompt.
 */
import { endOfString } from "../../../protocols/json-text.js";

/** Random, so that no message can spell a stand-in. With six more digits it is still a safe integer. */
let prefix: string | undefined;

export class ExactNumbers {
  readonly #spellings: string[] = [];
  #hidesKeys = false;

  /** `json` must be valid JSON. It comes back as it is, unless it has something to hide. */
  hide(json: string): string {
    prefix ??= String(Math.floor(1e8 + Math.random() * 7e8));
    const next = /"(?:(\d{1,10})"(?=\s*:))?|-?\d[\d.eE+-]*/g;
    let [result, from] = ["", 0];
    for (let found = next.exec(json); found; found = next.exec(json)) {
      const [text, key] = found;
      if (text === '"') next.lastIndex = endOfString(json, next.lastIndex);
      else if (key !== undefined || String(Number(text)) !== text) {
        result += json.slice(from, found.index) + (key === undefined ? this.#number(text) : this.#key(key));
        from = next.lastIndex;
      }
    }
    return result + json.slice(from);
  }

  restore(prompt: string): string {
    if (this.#spellings.length === 0 && !this.#hidesKeys) return prompt;
    const standIn = new RegExp(`_${prefix}k|${prefix}(\\d{6})`, "g");
    return prompt.replace(standIn, (whole, index?: string) => (index ? (this.#spellings[Number(index)] ?? whole) : ""));
  }

  #number(text: string): string {
    return this.#spellings.length === 1e6 ? text : prefix + String(this.#spellings.push(text) - 1).padStart(6, "0");
  }

  #key(digits: string): string {
    this.#hidesKeys = true;
    return `"${digits}_${prefix}k"`;
  }
}
