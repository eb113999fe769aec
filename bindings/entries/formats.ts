/** `toolsift/formats`: the built-in formats as objects, for `toolsift/core`. */
export * from "../format/builtin/index.js";
