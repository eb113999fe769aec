/** Paces a replay. Steps that fall due within one frame are taken together. */

/** A hidden tab gets no frames, and should resume where it was. */
const LONGEST_FRAME_MS = 250;

export class Clock {
  private frame: number | undefined;

  constructor(
    private readonly stepsPerSecond: () => number,
    private readonly advance: (steps: number) => void,
  ) {}

  get running(): boolean {
    return this.frame !== undefined;
  }

  start(): void {
    let last: number | undefined;
    let due = 0;
    const tick = (now: number) => {
      this.frame = requestAnimationFrame(tick);
      due += (Math.min(now - (last ?? now), LONGEST_FRAME_MS) / 1000) * this.stepsPerSecond();
      last = now;
      const steps = Math.floor(due);
      due -= steps;
      if (steps > 0) this.advance(steps);
    };
    this.frame ??= requestAnimationFrame(tick);
  }

  stop(): void {
    if (this.frame !== undefined) cancelAnimationFrame(this.frame);
    this.frame = undefined;
  }
}
