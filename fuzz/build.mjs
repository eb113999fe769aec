import { execFileSync } from "node:child_process";

/** Builds the package with bounds checks and assertions on, where product.mjs finds it. */
export function buildChecked() {
  execFileSync(process.execPath, ["scripts/build.mjs", "--checked", "--no-types", "--out", "build/checked"], {
    stdio: "inherit",
  });
}
