/** Puts notes into a forwarded Chat request, in the place of the images and files that its upstream refuses. */
import { filePart, imagePart } from "../../protocols/attachments.js";
import type { Attachment } from "../../protocols/conversation.js";
import { lines } from "../../protocols/history.js";
import { isObject, type JsonObject, listOr } from "../../shared/json.js";
import type { Exchange } from "../exchange.js";
import { withoutRefused } from "../refused-images.js";
import { stringOr } from "../servers/server.js";
import { CHAT_PATH } from "./request.js";

const isText = (part: unknown): part is { text: string } => isObject(part) && part.type === "text";

function attachmentOf(part: unknown): Attachment | undefined {
  if (!isObject(part)) return undefined;
  const { type, image_url: image, file } = part;
  if (type === "image_url") return imagePart(stringOr(isObject(image) ? image.url : image));
  if (type !== "file" || !isObject(file)) return undefined;
  // A file is read only once it has been refused.
  return {
    get note() {
      const read = filePart(stringOr(file.filename), stringOr(file.file_data));
      return typeof read === "string" ? read : read.note;
    },
  };
}

export function withoutRefusedParts(body: JsonObject, exchange: Exchange) {
  const messages = listOr(body.messages).filter(isObject);
  const attachments = messages.flatMap(({ content }) => listOr(content).flatMap((part) => attachmentOf(part) ?? []));
  return withoutRefused(
    undefined,
    attachments,
    (isLeftOut) => {
      const noted = (message: JsonObject) => {
        if (!Array.isArray(message.content)) return message;
        const parts = message.content.map((part) => {
          const attachment = attachmentOf(part);
          return attachment && isLeftOut(attachment) ? { type: "text", text: attachment.note } : part;
        });
        // Some upstreams take no list of parts at all.
        return { ...message, content: parts.every(isText) ? lines(parts.map(({ text }) => text)) : parts };
      };
      return { request: exchange.upstream.request(CHAT_PATH, { ...body, messages: messages.map(noted) }) };
    },
    exchange,
  );
}
