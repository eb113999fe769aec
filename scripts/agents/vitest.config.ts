// Only run.sh uses this, so that no other command starts an agent.
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["scripts/agents/agents.ts"], testTimeout: 900_000, reporters: "verbose" },
});
