/**
 * Keeps the spelling of numbers in past calls. As a JavaScript number, the id `12345678901234567890` would lose its
 * last digits, and `2.0` its fraction. So the template gets a stand-in for each, which is swapped back in the prompt.
 */

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

export class ExactNumbers {
  private readonly spellings: string[] = [];
  /** Random, so that no message can spell a stand-in. With six more digits it is still a safe integer. */
  private readonly prefix = String(Math.floor(1e8 + Math.random() * 7e8));

  /** `json` must be valid JSON. */
  hide(json: string): string {
    return json.replace(STRING_OR_NUMBER, (text) => {
      if (text.startsWith('"') || String(Number(text)) === text || this.spellings.length === 1e6) return text;
      return this.prefix + String(this.spellings.push(text) - 1).padStart(6, "0");
    });
  }

  restore(prompt: string): string {
    if (this.spellings.length === 0) return prompt;
    const standIn = new RegExp(`${this.prefix}(\\d{6})`, "g");
    return prompt.replace(standIn, (whole, index: string) => this.spellings[Number(index)] ?? whole);
  }
}
