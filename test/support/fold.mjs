/** Folds events into segments, and throws if they are out of order. */
export function fold(events) {
  const segments = [];
  let calls = 0;
  let open = null;
  const require = (holds, event) => {
    if (!holds) throw new Error(`${JSON.stringify(event)} cannot follow ${JSON.stringify(segments)}`);
  };
  for (const event of events) {
    const { type, index, ...fields } = event;
    const piece = event.text ?? event.delta;
    if (piece !== undefined) require(piece !== "" && piece.isWellFormed(), event);
    if (type === "text" || type === "reasoning") {
      require(!open, event);
      if (segments.at(-1)?.type === type) segments.at(-1).text += piece;
      else segments.push({ type, text: piece });
    } else if (type === "tool-call-start") {
      require(!open && index === calls++, event);
      open = { type: "tool-call", ...fields, arguments: "" };
      segments.push(open);
    } else {
      require(open && index === calls - 1, event);
      if (type === "tool-call-delta") open.arguments += piece;
      else {
        require(["id", "name", "arguments"].every((field) => (event[field] ?? open[field]) === open[field]), event);
        Object.assign(open, fields);
        open = null;
      }
    }
  }
  require(!open, "the end");
  return segments;
}
