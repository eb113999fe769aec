import type { LanguageModelMiddleware as Middleware6 } from "ai";
import type { LanguageModelMiddleware as Middleware7 } from "ai7";
import { toolsiftMiddleware } from "toolsift/ai-sdk";

export const six: Middleware6 = toolsiftMiddleware({ format: "hermes" });
export const seven: Middleware7 = toolsiftMiddleware({ format: "hermes" });
