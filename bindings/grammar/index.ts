/** `toolsift/grammar`: writing calls, and making a server write them. */
export {};
