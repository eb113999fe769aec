// An agent keeps an image in its history for good, so an upstream that refuses one must not end the session.
import { describe, expect, test } from "vitest";
import { qwen3, setUp } from "./upstreams.js";

const [PNG, WEBP] = ["iVBORw0KGgoAAAAN", "UklGRhoAAABXRUJQ"];
const image = (data) => ({
  type: "image_url",
  image_url: { url: `data:image/${data === PNG ? "png" : "webp"};base64,${data}` },
});
const refusal = (message, status = 400) => Response.json({ error: { message } }, { status });

async function ask(gateway, parts, fields) {
  const messages = [{ role: "user", content: [{ type: "text", text: "Look." }, ...parts] }];
  const reply = await gateway.post("/v1/chat/completions", { model: "served", messages, ...fields });
  return { status: reply.status, text: await reply.text() };
}

const SEEING = {
  "llama.cpp": {
    routes: { "GET /props": () => ({ chat_template: qwen3.chat_template, modalities: { vision: true } }) },
    imagesIn: ({ prompt }) => prompt.multimodal_data ?? [],
    broken: () => refusal("Failed to load image or audio file"),
  },
  ollama: {
    routes: { "POST /api/show": () => ({ template: qwen3.chat_template, capabilities: ["completion", "vision"] }) },
    imagesIn: ({ images = [] }) => images,
    broken: () => Response.json({ error: "failed to process inputs: unexpected EOF" }, { status: 500 }),
  },
};

describe.each(Object.entries(SEEING))("a model on %s that can see", (kind, { routes, imagesIn, broken }) => {
  function answering(...replies) {
    const gateway = setUp(kind, {}, { routes });
    gateway.replies.push(...replies);
    return gateway;
  }

  test("is given every kind of image, and loses only those that the server refuses", async () => {
    const gateway = answering(refusal("Unknown format."));
    expect((await ask(gateway, [image(PNG), image(WEBP)])).text).toContain("Hello.");
    expect(gateway.sent.map(imagesIn)).toEqual([[PNG, WEBP], [PNG]]);
  });

  test("is given a note for a broken image, and its broken call is still written again", async () => {
    const call = (args) => `<tool_call>\n{"name": "look", "arguments": ${args}}\n</tool_call>`;
    const gateway = answering(broken(), call('{"a": 1 2}'), '", "arguments": {"a": 1}}\n</tool_call>');
    const tools = [{ type: "function", function: { name: "look" } }];
    expect((await ask(gateway, [image(PNG)], { tools })).text).toContain('"finish_reason":"tool_calls"');
    expect(gateway.sent.map(imagesIn)).toEqual([[PNG], [], []]);
    expect(gateway.sent[1].prompt).toContain("cannot see it");
    expect(gateway.reports[0].warnings).toContain("attachment-left-out");
  });

  test.each([
    ["an overflow", "The images exceed the context length.", 400],
    ["another fault", "Out of order.", 500],
  ])("keeps its image after %s", async (_, message, status) => {
    const gateway = answering(refusal(message, status));
    expect([(await ask(gateway, [image(PNG)])).status, gateway.sent.length]).toEqual([status, 1]);
  });
});

test("an Ollama that stops at an image it cannot decode is given only PNG and JPEG", async () => {
  const routes = { ...SEEING.ollama.routes, "GET /api/version": () => ({ version: "0.24.0" }) };
  const gateway = setUp("ollama", {}, { routes });
  await ask(gateway, [image(PNG), image(WEBP)]);
  expect(gateway.sent.map(SEEING.ollama.imagesIn)).toEqual([[PNG]]);
});

describe("a Chat client on a chat upstream", () => {
  const pdf = { type: "file", file: { filename: "a.pdf", file_data: "data:application/pdf;base64,JVBERi0x" } };

  test.each([true, false])("has notes sent for the images that it refuses (stream: %s)", async (stream) => {
    const gateway = setUp("chat");
    gateway.replies.push(refusal("No endpoints found that support image input", 404));
    const { status, text } = await ask(gateway, [image(PNG)], { stream, user: "kept" });
    expect([status, text]).toEqual([200, expect.stringContaining("Hel")]);
    expect(gateway.sent[1]).toMatchObject({
      user: "kept",
      messages: [{ content: expect.stringMatching(/^Look.*cannot see/s) }],
    });
    expect(gateway.reports).toMatchObject([{ outcome: "stop", warnings: ["attachment-left-out"] }]);
  });

  test("keeps its image when only a PDF is refused", async () => {
    const gateway = setUp("chat");
    gateway.replies.push(refusal("unsupported content[].type"));
    await ask(gateway, [pdf, image(PNG)]);
    expect(gateway.sent[1].messages[0].content.slice(1)).toEqual([
      { type: "text", text: expect.stringContaining("a.pdf") },
      image(PNG),
    ]);
  });

  test("gets the provider's error if the notes are refused too", async () => {
    const gateway = setUp("chat");
    gateway.replies.push(refusal("No image."), refusal("Still no image."));
    expect(await ask(gateway, [image(PNG)])).toEqual({ status: 400, text: '{"error":{"message":"Still no image."}}' });
  });
});
