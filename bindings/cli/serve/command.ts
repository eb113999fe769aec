/** `toolsift serve`: runs the gateway until it is told to stop. */
import { print, report } from "../terminal.js";
import { readServeFlags } from "./flags.js";
import { serveHelp } from "./help.js";
import { blameFlag, startServing } from "./start.js";

export async function serve(args: string[]): Promise<void> {
  const flags = await readServeFlags(args).catch(blameFlag);
  if (flags === "help") return print(serveHelp);
  // A log that has lost its reader must not stop the replies.
  process.stderr.on("error", () => {});
  const serving = await startServing(flags, (line) => process.stderr.write(line));

  let isDraining = false;
  const stop = () => {
    if (isDraining) process.exit(1);
    isDraining = true;
    report(`stopping: open replies have ${flags.drainSeconds} s to end, and a second signal ends them now`);
    void serving.close(flags.drainSeconds * 1000);
  };
  process.on("SIGTERM", stop).on("SIGINT", stop);
  for (const line of serving.details) report(line);
  await print(`Serving ${serving.summary} at ${serving.url}\n`);
}
