/** The functions that Jinja and transformers give every template. */
import { mappingOf } from "./members.js";
import { spend } from "./meter.js";
import { str } from "./printing.js";
import { type Callable, Namespace } from "./values.js";

/** As in Jinja's sandbox. */
const LONGEST_RANGE = 100_000;

const MONTHS = "January February March April May June July August September October November December";
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";

export function setAttribute(target: unknown, name: string, value: unknown): void {
  if (!(target instanceof Namespace) || name === "__proto__")
    throw new Error("cannot assign attribute on non-namespace object");
  target[name] = value;
}

export const globals: Readonly<Record<string, Callable>> = {
  raise_exception([message]) {
    throw new Error(str(message));
  },

  dict: mappingOf,

  namespace(args, named) {
    const namespace = new Namespace();
    for (const [name, value] of args.length > 0 ? mappingOf(args, named) : named)
      setAttribute(namespace, str(name), value);
    return namespace;
  },

  range(bounds) {
    const [start = 0, stop = 0, step = 1] = (bounds.length === 1 ? [0, ...bounds] : bounds).map(Number);
    const length = Math.max(0, Math.ceil((stop - start) / step));
    if (!(length <= LONGEST_RANGE)) throw new Error(`a range may have at most ${LONGEST_RANGE} items`);
    spend(length >>> 1);
    const numbers = new Array<number>(length);
    for (let at = 0; at < length; at++) numbers[at] = start + at * step;
    return numbers;
  },

  /** The time is always midnight: a clock in the system text would change the prompt's head with every request. */
  strftime_now([pattern]) {
    spend(100 + str(pattern).length);
    const today = new Date();
    const two = (number: number) => String(number).padStart(2, "0");
    const [month = "", day = ""] = [MONTHS.split(" ")[today.getMonth()], DAYS.split(" ")[today.getDay()]];
    const fields: Readonly<Record<string, string>> = {
      Y: String(today.getFullYear()),
      y: two(today.getFullYear() % 100),
      m: two(today.getMonth() + 1),
      d: two(today.getDate()),
      B: month,
      b: month.slice(0, 3),
      A: day,
      a: day.slice(0, 3),
      w: String(today.getDay()),
      H: "00",
      M: "00",
      S: "00",
      I: "12",
      p: "AM",
      "%": "%",
    };
    return str(pattern).replace(/%(-?)(.)/g, (whole, unpadded: string, field: string) => {
      const text = fields[field] ?? whole;
      return unpadded ? text.replace(/^0/, "") : text;
    });
  },
};
