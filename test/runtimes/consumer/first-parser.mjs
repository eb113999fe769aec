// Prints the error from the first parser, in a runtime that cannot load the core. The import itself must not throw.
import { createParser } from "toolsift";

try {
  createParser({ format: "hermes" });
  console.log(JSON.stringify("The core loaded."));
} catch ({ name, code, message }) {
  console.log(JSON.stringify({ name, code, message }));
}
