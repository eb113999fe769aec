// Turns the figures of a stand-alone benchmark, each named "contender, workload", into a section's rows.

export function regroup(figures) {
  const rows = new Map();
  for (const { name: label, nsPerToken, spread } of figures) {
    const [, contender, name] = label.match(/^(.*?), (.*)$/);
    if (!rows.has(name)) rows.set(name, { name, unit: "ns passed a token", results: {} });
    rows.get(name).results[contender] = { value: nsPerToken, spread };
  }
  return [...rows.values()];
}
