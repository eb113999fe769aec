// A Next.js route in Node.
import { outcome } from "../../outcome.mjs";

export const POST = async () => Response.json({ ...(await outcome()), sandbox: typeof EdgeRuntime === "string" });
