import { build } from "esbuild";

/** Runs a module's source at build time, and returns its exports. Its imports are relative to the project's root. */
export async function evaluate(contents) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    format: "esm",
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}
