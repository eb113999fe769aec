import { report } from "./imported.mjs";

// No top-level await, so that this also bundles to CommonJS.
report().then(console.log);
