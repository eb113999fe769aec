// What the fuzzer starts from: each format's sample, its written cases and its markers.
import { readdirSync, readFileSync } from "node:fs";
import { formatNames, getFormat } from "./product.mjs";

const cases = readdirSync("test/cases")
  .flatMap((file) => readFileSync(`test/cases/${file}`, "utf8").split("\n").filter(Boolean))
  .map((line) => JSON.parse(line))
  .filter(({ input }) => input.length < 1000);

const stringsIn = (value) =>
  typeof value === "string" ? [value] : typeof value === "object" ? Object.values(value ?? {}).flatMap(stringsIn) : [];

/** A format's markers, and its openers filled in. */
export const tokensOf = ({ sample, name, aliases, writes, ...markup }) =>
  stringsIn(markup).flatMap((text) => [
    ...text.split(/\{[a-z=-]+\}/).filter(Boolean),
    text.replace(/\{(?:\w+=)?([a-z-]+)\}/g, "$1"),
  ]);

const weather = {
  name: "get_weather",
  parameters: { properties: { city: { type: "string" }, key: { type: "array" } } },
};

/** For each format: valid outputs with their tools, and its markers. */
export const corpus = [...new Set(formatNames.map(getFormat))].map((format) => {
  const own = cases.filter(({ options }) => getFormat(options.format) === format);
  const seeds = [{ input: format.sample, options: { tools: [weather] } }, ...own];
  return {
    format,
    seeds,
    inputs: seeds.map(({ input }) => input),
    tokens: tokensOf(format),
  };
});
