// The exports for token ids as input.
