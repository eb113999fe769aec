/** The requests that Codex, Claude Code and OpenCode really sent, through the gateway. Each text is only its length. */
import { describe, expect, test } from "vitest";
import { RAW_KINDS, setUp } from "../gateway/upstreams.ts";
import { listFiles, readLines } from "./files.ts";

/** The recordings leave schemas out, so each becomes the smallest there is. */
const withSchemas = (request) =>
  JSON.parse(JSON.stringify(request), (key, value) =>
    /^(parameters|(input_)?schema)$/.test(key) && typeof value === "string"
      ? { type: "object", properties: {} }
      : value,
  );

const requests = listFiles("live/requests").flatMap((file) =>
  readLines(`live/requests/${file}`).map((request, at) => ({ ...withSchemas(request), name: `${file}:${at + 1}` })),
);

/** The texts of a conversation's messages and tool results, without its ids, reasoning and tool definitions. */
function textsIn(value, key?) {
  if (typeof value === "string") return ["text", "content", "output"].includes(key) ? [value] : [];
  const isRead = value && typeof value === "object" && value.type !== "reasoning";
  return isRead ? Object.entries(value).flatMap(([name, each]) => textsIn(each, name)) : [];
}

/** It asks for a tool that only Anthropic's servers run. */
const hosted = requests.find(({ name }) => name === "claude-code-web-search.jsonl:3");

describe.each(RAW_KINDS)("in front of %s", (kind) => {
  const { post, sent, replies } = setUp(kind);

  test.each(requests.filter((request) => request !== hosted))("$name keeps its texts", async ({ url, body }) => {
    // Some requests ask for a JSON answer.
    replies.push("{}");
    const response = await post(url, body);
    expect([response.status, await response.text()]).toEqual([200, expect.not.stringMatching(/"error":\{/)]);
    const texts = textsIn(body.input ?? body.messages);
    expect(texts).not.toEqual([]);
    for (const text of texts) expect(sent.at(-1).prompt).toContain(text);
  });

  test("a hosted tool is refused with the cause", async () => {
    const response = await post(hosted.url, hosted.body);
    expect([response.status, await response.text()]).toEqual([400, expect.stringMatching(/hosted/)]);
  });
});
