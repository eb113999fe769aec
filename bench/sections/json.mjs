// The JSON differ beside other partial-JSON parsers, regrouped into a row for each workload and size.
import { benchJson } from "../json.mjs";
import { regroup } from "../regroup.mjs";

export default async function* json(context) {
  yield* regroup(await benchJson()).filter(({ name }) => context.wants(name));
}
