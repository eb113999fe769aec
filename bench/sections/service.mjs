// What long service leaves on the heap and in WASM memory. Beside it, how the resident size grew, and its peak.
import { probe } from "../probes/run.mjs";

export default function* service(context) {
  const [streams, count] = context.quick ? [200_000, "200,000"] : [1_000_000, "a million"];
  for (const use of ["finished", "abandoned", "huge"])
    for (const withRegistry of [true, false]) {
      const name = `${use === "huge" ? "one 16 MB argument" : `${count} ${use}`}${withRegistry ? "" : ", no registry"}`;
      if (!context.wants(name)) continue;
      const bytes = Object.entries(probe("service", { use, streams, withRegistry }));
      yield {
        name,
        unit: "MB",
        results: Object.fromEntries(bytes.map(([key, value]) => [key, { value: value / 1e6 }])),
      };
    }
}
