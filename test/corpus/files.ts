/** Reads the data in ../shared, or in the folder that TOOLSIFT_SHARED names. */
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

const shared = process.env.TOOLSIFT_SHARED ?? resolve(import.meta.dirname, "../../../shared");

export const listFiles = (folder) => readdirSync(join(shared, folder));

export const readText = (file) => readFileSync(join(shared, file), "utf8");

export const readLines = (file) =>
  readText(file)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
