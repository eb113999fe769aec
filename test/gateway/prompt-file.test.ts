/** The file in which `toolsift serve` keeps a crowd's prompts, seen through its descriptor. */
import { fstatSync, mkdirSync, openSync, readSync, statfsSync, writeSync } from "node:fs";
import { resolve } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { storeInFile } from "../../bindings/cli/serve/prompt-file.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, openSync: vi.fn(fs.openSync), statfsSync: vi.fn(fs.statfsSync), writeSync: vi.fn(fs.writeSync) };
});

beforeEach(() => {
  // The system's own temporary folder may be in memory.
  mkdirSync("build", { recursive: true });
  vi.stubEnv("TMPDIR", resolve("build"));
  return () => vi.unstubAllEnvs();
});

const descriptor = () => openSync.mock.results.at(-1).value;
const size = () => fstatSync(descriptor()).size;
const promptOf = (word) => `${word} é 😀 `.repeat(10_000);

test("only its owner can open the file, and it holds no text", async () => {
  const stored = await storeInFile()(promptOf("secret"));
  const bytes = Buffer.alloc(size());
  readSync(descriptor(), bytes, 0, bytes.length, 0);
  expect(bytes.length).toBeGreaterThanOrEqual(Buffer.byteLength(promptOf("secret")));
  expect(bytes.includes("secret")).toBe(false);
  expect(fstatSync(descriptor())).toMatchObject({ nlink: 0, mode: 0o100600 });
  expect(await stored.read()).toBe(promptOf("secret"));
});

test("a released prompt's room is used again, and the file is emptied after the last", async () => {
  const store = storeInFile();
  const [first, second] = [await store(promptOf("one")), await store(promptOf("two"))];
  const full = size();
  first.release();
  const third = await store(promptOf("six"));
  expect(size()).toBe(full);
  expect([await second.read(), await third.read()]).toEqual([promptOf("two"), promptOf("six")]);
  second.release();
  third.release();
  expect(size()).toBe(0);
});

test("a temporary folder that is in memory is passed over", async () => {
  statfsSync.mockReturnValueOnce({ type: 0x01021994 }).mockReturnValueOnce({ type: 0xef53 });
  openSync.mockClear();
  const stored = await storeInFile()(promptOf("one"));
  expect(openSync.mock.calls).toEqual([[expect.stringMatching(/^\/var\/tmp\//), "wx+", 0o600]]);
  expect(await stored.read()).toBe(promptOf("one"));
});

test("a damaged prompt is an error, never another prompt", async () => {
  const stored = await storeInFile()(promptOf("one"));
  writeSync(descriptor(), "damage", 100);
  await expect(stored.read()).rejects.toThrow(/authenticate/);
});

test("a prompt that the disk has no room for is kept all the same", async () => {
  const store = storeInFile();
  const first = await store(promptOf("one"));
  writeSync.mockReturnValueOnce(10);
  const second = await store(promptOf("two"));
  expect([await first.read(), await second.read()]).toEqual([promptOf("one"), promptOf("two")]);
});
