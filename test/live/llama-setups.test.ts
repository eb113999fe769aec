// `toolsift serve` before a real llama.cpp server that was started as a router, with thinking off, or with a projector.
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, run, save } from "../cli/command.ts";
import { clientOf, PROTOCOLS } from "../gateway/clients.ts";
import { serve } from "../gateway/command.ts";
import { gemma3 } from "../gateway/upstreams.ts";
import { imageMessage } from "./image.ts";
import { startLlama } from "./llama.ts";
import { projectorOf, scriptedModel } from "./scripted-model.ts";

const models = join(folder, "models");
mkdirSync(models);
for (const name of ["one", "two"])
  copyFileSync(scriptedModel({ say: { "": `This is model ${name}.` } }), join(models, `${name}.gguf`));
const router = await startLlama({ model: null, flags: ["--models-dir", models] });

const seeing = scriptedModel({ say: { "": "No image.", "@cat@": "A cat." }, sees: "@cat@" });
const single = await startLlama({ model: seeing, flags: ["--mmproj", projectorOf(seeing), "--reasoning", "off"] });
const gateway = await serve(single.url, ["--log-prompts"]);

test("a router's models are listed unloaded, and a request waits for its own", async () => {
  const { baseURL, printed } = await serve(router.url);
  expect(printed.stderr).toMatch(/one: .*context 8192.*\n.*two: /);
  const { data } = await (await fetch(`${router.url}/v1/models`)).json();
  expect(data.map(({ status }) => status.value)).toEqual(["unloaded", "unloaded"]);
  const replies = await Promise.all(["one", "two", "two"].map((model) => clientOf("chat", { baseURL })({ model })));
  expect(replies.map(({ text }) => text.at(-2))).toEqual(["e", "o", "o"]);
});

test.each(PROTOCOLS)("a model that can see is given the image (%s)", async (protocol) => {
  const ask = clientOf(protocol, { baseURL: gateway.baseURL });
  expect((await ask({ history: [imageMessage(protocol)] })).text).toBe("A cat.");
  expect((await ask()).text).toBe("No image.");
});

test.each([
  [{}, /assistant\n<think>\n\n<\/think>\n\n$/],
  [{ reasoning_effort: "high" }, /assistant\n$/],
])("--reasoning off holds unless a request says otherwise (%j)", async (request, ending) => {
  const content = JSON.stringify(request);
  await clientOf("chat", { baseURL: gateway.baseURL })({ ...request, history: [{ role: "user", content }] });
  await expect.poll(() => gateway.log().find(({ prompt }) => prompt?.includes(content))?.prompt).toMatch(ending);
});

test("another model's template is refused at the start", async () => {
  const { code, stderr } = await run(["serve", "--upstream", single.url, "--chat-template", save(gemma3)]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/plain letters.*<start_of_turn>/)]);
});
