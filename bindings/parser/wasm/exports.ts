/** The functions of assembly/index.ts. Objects there are addresses here. */
import type { Dialect } from "../../../assembly/abi/dialect.js";
import type { Change } from "../../../assembly/abi/differ.js";
import type { Ending } from "../../../assembly/abi/options.js";
import type { Kind } from "../../../assembly/abi/results.js";

export type Exports = {
  memory: { readonly buffer: ArrayBuffer };
  input(): number;
  mailbox(): number;
  allocate(bytes: number): number;
  createStream(program: number, options: number, held: number, nesting: number, name: number, key: number): number;
  freeStream(stream: number): void;
  prefill(stream: number, count: number): void;
  pushUnits(stream: number, count: number): Kind;
  pushBytes(stream: number, count: number, fromString: number): Kind;
  answer(stream: number, value: number): Kind;
  finish(stream: number, ending: Ending): Kind;
  heldText(stream: number): number;
  heldLength(stream: number): number;
  createDiffer(dialect: Dialect, nesting: number): number;
  freeDiffer(differ: number): void;
  differUnits(differ: number, count: number): Change;
  differBytes(differ: number, count: number): Change;
  differEnd(differ: number, ending: Ending): Change;
  differNext(differ: number): Change;
};
