// The checked build that run.mjs has just made.
export * from "../build/checked/dist/index.js";
export * from "../build/checked/dist/json.js";
export * from "../build/checked/dist/tokens.js";
export * from "../build/checked/dist/upstream.js";
