// What a contender made of an output, in one shape, to hold against what was written.

export function expectSame(actual, expected, what) {
  const [got, wanted] = [JSON.stringify(actual) ?? "nothing", JSON.stringify(expected)];
  if (got === wanted) return;
  let at = 0;
  while (got[at] === wanted[at]) at++;
  const near = (text) => text.slice(Math.max(0, at - 40), at + 60);
  throw new Error(`${what} is wrong at ${at}:\n  expected ${near(wanted)}\n  got      ${near(got)}`);
}

/**
 * Logs copies. Were the events themselves kept, V8 would learn that they live long, and from then on allocate them in
 * the old generation, which doubles the floor in the timed runs.
 */
export function record(log, events) {
  for (const event of events) log.push({ ...event });
}

/** Arguments are taken from the deltas, which must agree with the call's end where that repeats them. */
export function outcomeOf(events) {
  const outcome = { reasoning: "", content: "", calls: [] };
  let name;
  let deltas;
  for (const event of events) {
    if (event.type === "text") outcome.content += event.text;
    else if (event.type === "reasoning") outcome.reasoning += event.text;
    else if (event.type === "tool-call-start") [name, deltas] = [event.name, ""];
    else if (event.type === "tool-call-delta") deltas += event.delta;
    else {
      expectSame([event.status, event.arguments ?? deltas], ["complete", deltas], `The end of ${name}`);
      outcome.calls.push({ name, input: JSON.parse(deltas) });
    }
  }
  return outcome;
}
