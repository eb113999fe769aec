// Joins events into segments.
export function fold(events) {
  const segments = [];
  for (const event of events) {
    const last = segments.at(-1);
    if (event.type === "tool-call-start") segments.push({ arguments: "" });
    else if (event.type === "tool-call-delta") last.arguments += event.delta;
    else if (event.type === "tool-call-end")
      Object.assign(last, event, { type: "tool-call", arguments: last.arguments });
    else if (event.type === last?.type) last.text += event.text;
    else segments.push({ type: event.type, text: event.text });
  }
  return segments;
}
