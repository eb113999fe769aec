// The floor: plain JavaScript that reads each character and returns one event a token, and parses nothing.

export class Floor {
  sum = 0;

  push(chunk) {
    let { sum } = this;
    for (let at = 0; at < chunk.length; at++) sum ^= chunk.charCodeAt(at);
    this.sum = sum;
    return [{ type: "text", text: chunk }];
  }

  /** Hands out the sum, so that the reading cannot be optimised away. */
  finish() {
    return [{ type: "text", text: "", sum: this.sum }];
  }
}
