/** `toolsift/tokens`: token ids as input. */
export {};
