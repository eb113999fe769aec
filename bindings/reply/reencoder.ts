/** The usual writer: it reads any upstream's records, and writes the reply anew in the client's protocol. */
import { createEncoder, type ReplyEncoder } from "../protocols/encoder.js";
import { wireFor } from "../protocols/wires.js";
import { Conversion } from "./conversion.js";
import type { PublicFailure } from "./failure.js";
import { type LaneResult, Lanes, type Lender, type Loan } from "./lane/lanes.js";
import { parserOptionsOf, type ReplyOptions, splitterOptionsOf, usedIdsOf } from "./options.js";
import { Splitter } from "./splitter/splitter.js";
import { bodyStage } from "./upstream/body.js";
import { chunkStage } from "./upstream/chunks.js";
import { type UpstreamSettings, upstreamSettings } from "./upstream/options.js";
import type { RecordStage, UpstreamRecord } from "./upstream/records.js";
import type { UpstreamSource } from "./upstream/sources.js";

export class Reencoder extends Conversion implements Lender {
  readonly #settings: UpstreamSettings;
  readonly #encoder: ReplyEncoder;
  readonly #splitter: Splitter;
  #stage: RecordStage | undefined;
  #lanes: Lanes | undefined;

  constructor(options: ReplyOptions) {
    super(options);
    this.#settings = upstreamSettings(options);
    this.#encoder = createEncoder(wireFor(options.protocol, options), options, {
      onCall: this.hooks.noteCall,
      isUsedId: usedIdsOf(options),
    });
    this.#splitter = new Splitter(parserOptionsOf(options), splitterOptionsOf(options), this.hooks.noteOutput);
  }

  get upstreamFinished(): boolean {
    return this.#splitter.upstreamFinished;
  }

  override get continues(): boolean {
    return this.#splitter.continues && !this.ended;
  }

  override resume(): Promise<UpstreamSource> {
    this.#stage = this.#lanes = undefined;
    return this.#splitter.resume();
  }

  begin(isBody: boolean): void {
    const body = isBody ? bodyStage(this.#settings) : undefined;
    this.#stage = body ?? chunkStage(this.#settings);
    // A hook needs each token as a string.
    this.#lanes = body && !this.hooks.noteOutput ? new Lanes(body, this, this.outbox) : undefined;
  }

  push(chunk: unknown): void {
    if (!this.#lanes || !(chunk instanceof Uint8Array)) {
      this.#lanes?.stop();
      this.read(chunk);
      return;
    }
    try {
      this.#lanes.push(chunk);
    } catch (error) {
      this.#crash(error);
    }
  }

  finish(): void {
    this.#lanes?.stop();
    this.#readWith((records) => this.#stage?.end(records));
  }

  override fail(error: unknown): void {
    this.#lanes?.stop();
    this.#fail(error, []);
  }

  keepAlive(): void {
    // The next frame opens a lane again.
    this.#lanes?.stop();
    if (!this.ended) this.outbox.addText(this.#encoder.keepAlive());
  }

  read(chunk: unknown): void {
    this.#readWith((records) => this.#stage?.push(chunk, records));
  }

  lend(type: "text" | "reasoning"): Loan | undefined {
    const loan = this.ended ? undefined : this.#splitter.lend(type);
    if (!loan) return undefined;
    const { parser, swallows, needsOutput } = loan;
    const outlet = swallows ? { kind: swallows, frame: undefined, needsText: false } : this.#encoder.outlet();
    // Nothing in the upstream's reasoning is sent as text, and with no parser it is all reasoning.
    const fits = outlet && (type === "text" || outlet.kind === "reasoning" || (parser && outlet.kind === "call"));
    const sends = fits && (swallows || this.#splitter.passes(outlet.kind));
    return { parser, needsOutput, outlet: sends ? outlet : undefined, counter: this.#encoder.counter.next };
  }

  takeBack({ type, sent, counter, frames, output, events }: LaneResult): void {
    this.#encoder.takeBack(sent, counter);
    this.#splitter.takeBack(type, frames, output, events);
    this.#encode();
  }

  protected opening(): string {
    return this.#encoder.push([]);
  }

  protected release(): void {
    try {
      this.#splitter.cut();
    } finally {
      const events = this.#splitter.take();
      if (events.length > 0) this.outbox.addText(this.#encoder.push(events));
    }
  }

  protected errorFrames(failure: PublicFailure): string {
    return this.#encoder.fail(failure);
  }

  protected dispose(): void {
    this.#lanes?.dispose();
    this.#splitter.dispose();
  }

  #readWith(step: (records: UpstreamRecord[]) => void): void {
    if (this.ended) return;
    const records: UpstreamRecord[] = [];
    try {
      step(records);
    } catch (error) {
      this.#fail(error, records);
      return;
    }
    this.#write(records);
  }

  #write(records: readonly UpstreamRecord[]): void {
    try {
      this.#splitter.write(records);
      this.#encode();
    } catch (error) {
      this.#crash(error);
    }
  }

  #encode(): void {
    const events = this.#splitter.take();
    if (events.length > 0) this.outbox.addText(this.#encoder.push(events));
    const { ending } = this.#splitter;
    if (!ending) return;
    this.outbox.addText(this.#encoder.finish(ending));
    const { reason, usage, stopSequence } = ending;
    this.close({ outcome: this.#encoder.outcome ?? "stop", reason, usage, stopSequence });
  }

  #fail(error: unknown, records: UpstreamRecord[]): void {
    if (this.ended) return;
    try {
      this.#stage?.abort(records);
    } catch {
      // What could be released is in `records`; the first error is the cause.
    }
    this.#write(records);
    try {
      if (!this.ended && !this.#splitter.survives(error)) super.fail(error);
    } catch (thrown) {
      this.#crash(thrown);
    }
  }

  /** The fault is on this side: the core is out of memory, or `generateId` or the steering threw. */
  #crash(error: unknown): void {
    this.dispose();
    this.endWith(error);
  }
}
