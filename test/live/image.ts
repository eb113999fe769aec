/** A user's message with an image of one pixel, in each protocol. */
const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const url = `data:image/png;base64,${data}`;

const PARTS = {
  chat: { type: "image_url", image_url: { url } },
  responses: { type: "input_image", image_url: url },
  anthropic: { type: "image", source: { type: "base64", media_type: "image/png", data } },
};

export const imageMessage = (protocol) => ({ role: "user", content: [PARTS[protocol]] });
