/** The readable view. Every line of the model's text stands behind a gutter, so none can pass for a heading. */
import { styleText } from "node:util";
import type { Event, Status, ToolCallEndEvent } from "toolsift";
import { escapeLine, escapeText } from "./escapes.js";

type Style = Parameters<typeof styleText>[0];

const statusStyles: Record<Status, Style> = { complete: "green", truncated: "yellow", malformed: "red" };

export class View {
  private block: "text" | "reasoning" | "call" | undefined;
  private midLine = false;

  constructor(private readonly coloured: boolean) {}

  show(event: Event): string {
    switch (event.type) {
      case "text":
        return this.continueBlock("text", "blue") + this.body(event.text);
      case "reasoning":
        return this.continueBlock("reasoning", "magenta") + this.body(event.text, "dim");
      case "tool-call-start": {
        const title = this.paint(["bold", "cyan"], `call ${escapeLine(event.name)}`);
        return this.openBlock("call", `${title} ${this.paint("dim", escapeLine(event.id))}`);
      }
      case "tool-call-delta":
        return this.body(event.delta);
      case "tool-call-end":
        return this.verdict(event);
    }
  }

  endLine(): string {
    const ending = this.midLine ? "\n" : "";
    this.midLine = false;
    return ending;
  }

  private continueBlock(block: "text" | "reasoning", colour: "blue" | "magenta"): string {
    return this.block === block ? "" : this.openBlock(block, this.paint(["bold", colour], block));
  }

  private openBlock(block: View["block"], heading: string): string {
    const gap = this.block ? "\n" : "";
    this.block = block;
    return `${this.endLine()}${gap}${heading}\n`;
  }

  private body(text: string, style?: Style): string {
    return escapeText(text).replace(/[^\n]+|\n/g, (run) => {
      const gutter = this.midLine ? "" : this.paint("dim", "│ ");
      this.midLine = run !== "\n";
      return gutter + (style && this.midLine ? this.paint(style, run) : run);
    });
  }

  private verdict({ status, repairs, problem, problemCode, raw }: ToolCallEndEvent): string {
    let shown = this.endLine();
    if (raw) shown += `${this.paint("dim", "├ unread")}\n${this.body(raw)}${this.endLine()}`;
    const mended = repairs ? `, repaired (${repairs.join(", ")})` : "";
    const verdict = `${status}${mended}${problem ? `: ${escapeLine(problem)} (${problemCode})` : ""}`;
    return `${shown}${this.paint("dim", "└ ")}${this.paint(statusStyles[status], verdict)}\n`;
  }

  private paint(style: Style, text: string): string {
    return this.coloured ? styleText(style, text, { validateStream: false }) : text;
  }
}
