/** The states of each way to write arguments. */
import type { Body } from "../../format/types.js";
import type { Closers } from "./closers.js";
import { callObject, delimited, json, python } from "./literal-bodies.js";
import type { Move } from "./states.js";
import { elements, raw, tagged } from "./tagged-bodies.js";

/** The moves that begin `body`. */
export function beginBody(body: Body, closers: Closers, field: string): Move[] {
  switch (body.type) {
    case "json":
      return json(closers, field);
    case "python":
      return python(closers, field);
    case "call-object":
      return callObject(body, closers, field);
    case "delimited":
      return delimited(body, closers, field);
    case "tagged":
      return tagged(body, closers, field);
    case "elements":
      return elements(body, closers, field);
    case "raw":
      return raw(body, closers);
  }
}
