// A Next.js route in the edge sandbox.
import { outcome } from "../../outcome.mjs";

export const runtime = "edge";

export const POST = async () => Response.json({ ...(await outcome()), sandbox: typeof EdgeRuntime === "string" });
