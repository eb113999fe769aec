/**
 * Images and files in messages. An agent keeps one in its history for good, so refusing it would end the session. A
 * model that cannot see it is given a note in its place.
 */
import type { Warning } from "../shared/warnings.js";
import type { Attachment, Conversation, Message, Part } from "./conversation.js";
import { lines, messageOf } from "./history.js";

const noteFor = (what: string) => `[${what} was here, but you cannot see it. Do not guess what it shows.]`;

/** `url` is absent for an image that another service stores. */
export const imagePart = (url: string | undefined, detail?: string): Attachment => ({
  note: noteFor("An image"),
  image: url === undefined ? undefined : { url, detail },
});

/** What no model is given, such as `"A PDF"`. */
export const unseenPart = (what: string): Attachment => ({ note: noteFor(what) });

/** `data` is a `data:` URL or bare base64. A file of UTF-8 text is read, as a user who attaches one expects. */
export function filePart(name: string | undefined, data: string | undefined): Part {
  if (data?.startsWith("data:image/")) return imagePart(data);
  const text = data === undefined ? undefined : textIn(base64In(data) ?? data);
  if (text === undefined) return unseenPart(name ? `The file ${JSON.stringify(name)}` : "A file");
  return lines([name, text]);
}

/** In base64, which makes 6 MB of text. No context holds more, and decoding it would stall other replies. */
const LONGEST_FILE = 8 * 1024 * 1024;

function textIn(base64: string): string | undefined {
  // A PDF can be valid UTF-8. This is how `%PDF-` starts in base64.
  if (base64.startsWith("JVBERi") || base64.length > LONGEST_FILE) return undefined;
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytesOf(base64));
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

/** Throws unless it is given base64. */
export function bytesOf(base64: string): Uint8Array {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

function base64In(url: string): string | undefined {
  const head = /^data:[^,]{0,200};base64,/i.exec(url);
  return head ? url.slice(head[0].length) : undefined;
}

/** PNG or JPEG, by how their base64 starts. Servers differ in which other kinds they decode. */
export const isUsualImage = ({ image }: Attachment): boolean =>
  image !== undefined && /^data:[^,]{0,200};base64,\s*(iVBORw0KGg|\/9j\/)/.test(image.url);

/** Only a `data:` URL will do, so that no request makes a server fetch an address. */
function imageDataOf({ image }: Attachment): string | undefined {
  const data = image && base64In(image.url)?.replace(/\s+/g, "").replace(/==?$/, "");
  if (!data || data.length % 4 === 1 || /[^A-Za-z0-9+/]/.test(data)) return undefined;
  return data.padEnd(Math.ceil(data.length / 4) * 4, "=");
}

/** The conversation with only their notes left of some images. */
export function withNotesFor(conversation: Conversation, isLeftOut: (image: Attachment) => boolean): Conversation {
  const noted = (part: Part) => (typeof part !== "string" && isLeftOut(part) ? { note: part.note } : part);
  return {
    ...conversation,
    messages: conversation.messages.map((each) => ({ ...each, parts: each.parts?.map(noted) })),
  };
}

/** Servers take images only from a user or a tool. */
export const canHoldImages = ({ role }: Message): boolean => role === "user" || role === "tool";

export interface MarkedImages {
  /** Each image that a server can take is a word in its message's text, which a template passes on like any other. */
  conversation: Conversation;
  /** Swaps the words in a rendered prompt for the server's markers, and gives the images as base64, in their order. */
  place(prompt: string, marker: (index: number) => string): { prompt: string; images: string[] };
}

/** For a model that can see. In the conversation that it returns, `parts` holds only what is still left out. */
export function withImageMarks(conversation: Conversation, usualOnly = false): MarkedImages {
  const data: string[] = [];
  // Random, so that no text can spell one.
  const prefix = `image${crypto.getRandomValues(new Uint32Array(3)).join("")}n`;
  const messages = conversation.messages.map((message) => {
    if (!message.parts || !canHoldImages(message)) return message;
    const parts = message.parts.map((part) => {
      const image = typeof part === "string" || (usualOnly && !isUsualImage(part)) ? undefined : imageDataOf(part);
      return image === undefined ? part : `${prefix}${data.push(image) - 1}x`;
    });
    return { ...messageOf(message.role, parts, message.at, message.callId), extra: message.extra };
  });
  return {
    conversation: { ...conversation, messages },
    place(marked, marker) {
      const images: string[] = [];
      if (data.length === 0) return { prompt: marked, images };
      const swap = (_: string, index: string) => marker(images.push(data[Number(index)] ?? "") - 1);
      return { prompt: marked.replace(new RegExp(`${prefix}(\\d+)x`, "g"), swap), images };
    },
  };
}

export const attachmentLeftOut: Warning<"attachment-left-out"> = {
  code: "attachment-left-out",
  message: "The model cannot see an image or a file in the conversation, and was given a note that says so.",
};

/** Call it with the conversation that is rendered: after `withImageMarks`, for a model that can see. */
export function warnOfUnseen({ messages }: Conversation, warn: (warning: typeof attachmentLeftOut) => void): void {
  if (messages.some((message) => message.parts)) warn(attachmentLeftOut);
}
