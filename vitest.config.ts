import { defineConfig } from "vitest/config";

// Tests import the built package, which Node loads as users' programs do.
const shared = { testTimeout: 120_000, hookTimeout: 300_000, server: { deps: { external: [/\/dist\//] } } };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...shared,
          name: "node",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{checked,runtimes,engines,corpus,live}/**"],
        },
      },
      // These use the build with assertions, a log of the input, and a count of the work done.
      {
        test: {
          ...shared,
          name: "checked",
          include: ["test/checked/*.test.ts"],
          globalSetup: "test/checked/build.ts",
          server: { deps: { external: [/\/dist\//, /\/fuzz\//] } },
        },
      },
      // These need Chromium and other runtimes, which .ci/run installs.
      {
        test: {
          ...shared,
          name: "runtimes",
          include: ["test/runtimes/*.test.ts"],
          globalSetup: "test/runtimes/install.ts",
        },
      },
      // These need Chromium, the live tests' model maker, and the packages in test/engines/package.json.
      {
        test: {
          ...shared,
          name: "engines",
          include: ["test/engines/*.test.ts"],
          globalSetup: "test/engines/project.ts",
          server: { deps: { external: [/\/dist\//, /\/build\/engines\//] } },
        },
      },
      // These need a real llama.cpp server, which test/live/install.sh installs.
      { test: { ...shared, name: "live", include: ["test/live/**/*.test.ts"], fileParallelism: false } },
      // These read others' data from ../shared.
      { test: { ...shared, name: "corpus", include: ["test/corpus/**/*.test.ts"] } },
    ],
  },
});
