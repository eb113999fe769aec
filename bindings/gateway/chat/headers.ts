/** The headers of a chat upstream that its clients act on: rate limits, when to retry, request ids and cost. */
export const PROVIDER_HEADERS =
  /^(retry-after(-ms)?|x-should-retry|(x-)?(request|generation)-id|openai-(processing-ms|model)|.*(rate-?limit|-cost).*)$/;
