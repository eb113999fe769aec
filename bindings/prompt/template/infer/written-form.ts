/** Cuts an inferred format's written form, which `writeCalls` and grammars need, from the template's own calls. */
import type { Format } from "../../../format/types.js";
import type { CallLayout, PythonSpelling } from "../../../format/written-form.js";
import { ToolsiftError } from "../../../shared/errors.js";
import { writeCalls } from "../../grammar/write.js";
import { type CallTexts, callObjectsIn } from "./body.js";
import { BODY, type FoundCalls, withPlaceholders } from "./calls.js";
import { NAME } from "./probes.js";

/** What shows, in the call with values of every type, that a kind of value is printed as Python does. */
const PYTHON_SIGNS: Readonly<Record<PythonSpelling, string>> = {
  booleans: "True",
  null: "True",
  strings: "'10115'",
  lists: "['milk'",
  objects: "{'age'",
};

export function layoutOf({ outline, body: found }: FoundCalls, { one, everyType }: CallTexts): CallLayout {
  const { body, text, parameter, between, numberType } = found;
  const object = body.type === "call-object" ? callObjectsIn(one)[0]?.text : undefined;
  const inObject = withPlaceholders(object?.replace(text, BODY) ?? BODY).replace(/(id": ?"?)0\b/i, "$1{index}");
  const isJson = body.type === "json" || body.type === "call-object";
  const [, inner = "", outer = ""] = /^\{\n( +).*\n( *)\}$/.exec(text) ?? [];
  const python = (Object.keys(PYTHON_SIGNS) as PythonSpelling[]).filter((kind) =>
    everyType.includes(PYTHON_SIGNS[kind]),
  );
  const layout = {
    ...outline,
    call: outline.call.replace(BODY, () => inObject),
    parameter,
    betweenParameters: between,
    otherType: numberType !== "number" && numberType,
    compact: /,(["']?(zip|total)|["']tea)/.test(everyType),
    indent: inner.length - outer.length,
    sortKeys: everyType.indexOf("done") < everyType.indexOf("zip"),
    python: !isJson && python.length > 0 && python,
  };
  return { call: "", ...Object.fromEntries(Object.entries(layout).filter(([, value]) => value)) };
}

/** The format with this layout, if it reads the layout back. Without one it still has a default. */
export function withLayout(format: Format, layout: CallLayout): Format {
  const written = { ...format, writes: { calls: [layout] } };
  try {
    writeCalls([{ name: NAME }], { format: written });
    return written;
  } catch (error) {
    if (error instanceof ToolsiftError) return format;
    throw error;
  }
}
