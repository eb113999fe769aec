// `respond` beside a plain proxy, regrouped into a row for each way that frames arrive.

import { regroup } from "../regroup.mjs";
import { benchRespond } from "../respond.mjs";

export default async function* respond(context) {
  yield* regroup(await benchRespond()).filter(({ name }) => context.wants(name));
}
