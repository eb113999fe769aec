/** Counts the steps of one validation. A client writes the schema, and must not be able to stall other streams with it. */

/** Thrown when a question cannot be answered: the steps have run out, or a pattern cannot be read. */
export class CannotTell extends Error {}

export class Steps {
  constructor(private left: number) {}

  spend(steps: number): void {
    this.left -= steps;
    if (this.left < 0) throw new CannotTell();
  }
}
