/** What `toolsift serve` writes down. No text of a conversation is written unless a flag asks for it. */
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { BrokenCallCase } from "../../gateway/hook-types.js";
import type { GatewayOptions } from "../../gateway/options.js";
import { loggedError } from "../../reply/failure.js";
import { randomId } from "../../shared/random.js";
import { fileError } from "../errors.js";
import { printableJson } from "../parse/escapes.js";
import type { ServeFlags } from "./flags.js";

type Log = (event: string, fields: object) => void;

/** A client chooses these names, and how many there are. */
const shortened = (names: readonly string[]) => names.slice(0, 32).map((name) => name.slice(0, 64));

export async function logHooks(
  { logPrompts, saveBroken: folder }: ServeFlags,
  write: (line: string) => void,
): Promise<Partial<GatewayOptions>> {
  const log: Log = (event, fields) => write(printableJson({ time: new Date().toISOString(), event, ...fields }));
  if (folder !== undefined)
    await mkdir(folder, { recursive: true }).catch((error: Error) => {
      throw fileError(folder, `cannot be used as a folder: ${error.message}`);
    });
  return {
    onReply: (report) => log("reply", { ...report, ignored: shortened(report.ignored) }),
    onRefusal: (report) => log("refusal", report),
    onError: (error) => log("error", loggedError(error, logPrompts)),
    // Other warnings may quote the conversation. Their codes are in the reply's line.
    onWarning: (warning) => (logPrompts || warning.code === "server-caveat") && log("warning", warning),
    onPrompt: logPrompts ? (prompt) => log("prompt", { prompt }) : undefined,
    onBrokenCall: folder === undefined ? undefined : (saved) => save(folder, saved, log),
  };
}

async function save(folder: string, saved: BrokenCallCase, log: Log): Promise<void> {
  const file = join(folder, `${new Date().toISOString().replace(/[:.]/g, "-")}-${randomId("", 6)}.json`);
  await writeFile(file, printableJson(saved, 2), { mode: 0o600 });
  log("saved", { file });
}
