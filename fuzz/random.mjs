/** A small seeded generator: a Weyl sequence through a 32-bit mixer. */
export class Random {
  constructor(seed) {
    this.state = seed | 0;
    this.state = this.below(2 ** 32) | 0;
  }

  below(limit) {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return Math.floor((((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32) * limit);
  }

  oneIn(count) {
    return this.below(count) === 0;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** Splits a string or bytes into pieces of random sizes. */
  split(input) {
    const most = this.pick([1, 3, 8, 8, 30, 30, 100, 3000]);
    const chunks = [];
    for (let at = 0; at < input.length; at += chunks.at(-1).length)
      chunks.push(input.slice(at, at + 1 + this.below(most)));
    return chunks;
  }
}
